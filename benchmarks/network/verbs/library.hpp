#pragma once

#include <string>

namespace sb::network {

/// A library that only some hosts have, so that sb-worker cannot link it. It stays loaded.
class Library {
 public:
  /// Throws Unavailable.
  explicit Library(std::string file);

  /// Throws Unavailable if the library is too old to have it.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  std::string file_;
  void* handle_;
};

}  // namespace sb::network
