set(test_files container_test.cpp dispatch_test.cpp faults_test.cpp groups_test.cpp slurm_test.cpp)
sb_test_program(cluster_tests SOURCES cluster_run.cpp ${test_files})

# Tests break their hosts, so each gets new ones.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${test_files})
foreach(file ${test_files})
  file(STRINGS ${file} headings REGEX "^TEST_F")
  foreach(heading ${headings})
    string(REGEX REPLACE "^TEST_F\\((.*), (.*)\\).*" "\\1.\\2" name "${heading}")
    add_test(NAME ${name}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_hosts.sh 8 $<TARGET_FILE:cluster_tests> --gtest_filter=${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS cluster)
  endforeach()
endforeach()
