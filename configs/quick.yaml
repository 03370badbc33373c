# What `sb run` runs without a config. Each host leaves out what it has no hardware for.
superbench:
  benchmarks:
    cpu-stream:
      enable: true
