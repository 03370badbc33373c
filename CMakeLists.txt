cmake_minimum_required(VERSION 3.22)
project(sb VERSION 0.1.0 LANGUAGES C CXX)

option(SB_CUDA "Build the GPU benchmarks when a CUDA toolkit is found" ON)
option(SB_TESTS "Build the tests" ON)
option(SB_WERROR "Treat warnings as errors" OFF)
option(SB_SANITIZE "Build with ASan and UBSan; with clang, the fuzzer too" OFF)
set(SB_GPU_ARCH "" CACHE STRING "Build for one GPU architecture only, such as 90")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(third_party/dependencies.cmake)

if(SB_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-g1;-fno-omit-frame-pointer;-D_GLIBCXX_ASSERTIONS>")
  # Libraries opened at run time are called with void* for their handles.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-sanitize=function>)
  add_link_options(${sanitizers})
endif()

foreach(folder core os keeper worker node agent config diagnose report run bench cli)
  add_subdirectory(src/${folder})
endforeach()
if(SB_WITH_CUDA)
  add_subdirectory(src/gpu)
endif()
add_subdirectory(src/probe)
add_subdirectory(benchmarks)
add_subdirectory(configs)

if(SB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/package.cmake)
