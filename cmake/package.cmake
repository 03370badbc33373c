# The tree carries its libraries, except those that must match the host: the C and C++ runtimes, MPI,
# the RDMA stack and NVIDIA's.
install(RUNTIME_DEPENDENCY_SET sb_runtime
  DESTINATION lib/sb
  PRE_EXCLUDE_REGEXES
    "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|udev|z)\\.so" "^libstdc\\+\\+"
    "^libmpi" "^libibverbs" "^lib(cuda|cublas|cudnn|nccl|nv)")
install(FILES LICENSE README.md DESTINATION share/doc/sb)
install(FILES third_party/README.md DESTINATION share/doc/sb/third_party)
install(DIRECTORY docs DESTINATION share/doc/sb)
install(DIRECTORY examples DESTINATION share/sb USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/sb/examples SYMBOLIC)

set(CPACK_GENERATOR TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/debian/options.cmake)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Validates GPU clusters")
set(CPACK_PACKAGE_DESCRIPTION "Runs benchmarks on every node, checks what they compute, and names the bad node and part.")
set(CPACK_PACKAGE_FILE_NAME sb-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
