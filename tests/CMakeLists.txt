find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests are quick to run and slow to compile.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

# sb_test_program(name SOURCES ... LIBRARIES ...) builds build/tests/<name>.
function(sb_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE sb_test_support ${arg_LIBRARIES} GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# The same, with each of its tests given to CTest.
function(sb_test name)
  sb_test_program(${ARGV})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

foreach(folder support core config probe run benchmarks storage network diagnose bench fuzz cli cluster gpu training package scoreboard)
  add_subdirectory(${folder})
endforeach()

# The options are built in, since the environment does not reach other hosts.
function(sb_asan_options program options)
  target_sources(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/asan_options.cpp)
  target_compile_definitions(${program} PRIVATE SB_ASAN_OPTIONS="${options}")
endfunction()

if(SB_SANITIZE)
  # Tests crash workers on purpose, the keeper dies as its child did, and Open MPI leaks.
  sb_asan_options(sb-worker handle_segv=0)
  sb_asan_options(sb-keeper handle_segv=0)
  sb_asan_options(sb-agent detect_leaks=0)
  sb_asan_options(sb-gpcnet detect_leaks=0:handle_segv=0)
  # It is preloaded into mpirun, which lacks the runtime.
  target_compile_options(faulty_mpi PRIVATE -fno-sanitize=all)
endif()
