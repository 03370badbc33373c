sb_test(core_tests SOURCES codec_test.cpp launch_test.cpp sampler_test.cpp shell_words_test.cpp text_test.cpp)
