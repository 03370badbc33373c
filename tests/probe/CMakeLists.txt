sb_test(probe_tests SOURCES pci_bus_test.cpp LIBRARIES sb_probe)
