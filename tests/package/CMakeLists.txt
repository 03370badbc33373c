add_test(NAME Package.TheTarballRunsFromAnyFolder COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tarball.sh ${PROJECT_BINARY_DIR})
add_test(NAME Package.TheDebRunsWithoutRootAndLeavesNothing COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/deb.sh ${PROJECT_BINARY_DIR})
# CPack writes its list of files into the build folder.
set_tests_properties(Package.TheTarballRunsFromAnyFolder Package.TheDebRunsWithoutRootAndLeavesNothing
  PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 RESOURCE_LOCK cpack)
