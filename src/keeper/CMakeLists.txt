sb_program(sb-keeper FOLDER libexec/sb SOURCES main.cpp)
# It starts before every worker and command, and loading the C++ runtime would triple that time.
target_link_options(sb-keeper PRIVATE -static-libstdc++ -static-libgcc)
