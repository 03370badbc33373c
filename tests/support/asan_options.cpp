// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the runtime's name.
extern "C" const char* __asan_default_options() {
  return SB_ASAN_OPTIONS;
}
