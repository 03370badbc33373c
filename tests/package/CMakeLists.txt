add_test(NAME Package.RunsAfterBeingMoved COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/relocate.sh ${PROJECT_BINARY_DIR})
