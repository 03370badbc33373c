sb_test(config_tests SOURCES config_test.cpp hosts_test.cpp yaml_test.cpp LIBRARIES sb_config)
