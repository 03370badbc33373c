foreach(asset page.html page.css page.js charts.js)
  string(REPLACE . _ variable ${asset})
  file(READ page/${asset} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${asset})
endforeach()
configure_file(page/assets.cpp.in assets.cpp @ONLY)

pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip zlib)

sb_library(sb_report
  SOURCES
    ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp
    catalogue_text.cpp
    comparison_text.cpp
    diagnosis_sheet.cpp
    figures_text.cpp
    files.cpp
    for_scripts.cpp
    health_text.cpp
    numbers.cpp
    page/page.cpp
    page/page_data.cpp
    plan_text.cpp
    sheet.cpp
    sheet_text.cpp
    table.cpp
    terminal.cpp
    workbook.cpp
    zip_file.cpp
  PUBLIC sb_diagnose
  PRIVATE sb_catalogue PkgConfig::minizip PkgConfig::yaml)
