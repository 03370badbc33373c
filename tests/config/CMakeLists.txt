sb_test(config_tests SOURCES config_test.cpp hosts_test.cpp limits_test.cpp yaml_test.cpp LIBRARIES sb_config)
# ASan maps terabytes.
target_compile_definitions(config_tests PRIVATE SB_MEMORY_CAP_KIB="$<IF:$<BOOL:${SB_SANITIZE}>,unlimited,1048576>")
