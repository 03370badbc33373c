"""Times every benchmark and command of sb beside its peer. docs/performance.md has the method."""
