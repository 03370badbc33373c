# sb_library(name SOURCES ... [PUBLIC libraries] [PRIVATE libraries])
function(sb_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# sb_program(name FOLDER bin|libexec/sb SOURCES ... LIBRARIES ...)
# The build tree has the installed layout, so that sb finds its helpers the same way in both.
function(sb_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  file(RELATIVE_PATH bundled_libraries /${arg_FOLDER} /lib/sb)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${arg_FOLDER}
    INSTALL_RPATH "$ORIGIN/${bundled_libraries}")
  # An RPATH, unlike a RUNPATH, also serves the bundled libraries' own needs. MPI must find the host's.
  if(NOT MPI::MPI_C IN_LIST arg_LIBRARIES)
    target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  endif()
  add_dependencies(programs ${name})
  install(TARGETS ${name} RUNTIME_DEPENDENCY_SET sb_runtime DESTINATION ${arg_FOLDER})
endfunction()

# Everything but the tests.
add_custom_target(programs)
