#pragma once

#include <string>

namespace sb {

/// A library that is opened when first needed, so that a host without it can still run everything else.
class SharedLibrary {
 public:
  /// Throws Unavailable.
  explicit SharedLibrary(std::string file_name);

  /// Null if this version of the library does not have it.
  void* find(const char* name) const;
  /// Throws Unavailable.
  void* require(const char* name) const;
  /// What dlopen gave.
  void* handle() const { return handle_; }

 private:
  std::string file_name_;
  void* handle_;
};

}  // namespace sb

/// The function of that name in a SharedLibrary, with the type that its header declares. Looked up once.
#define SB_SHARED_FUNCTION(library, function)                                                        \
  [] {                                                                                               \
    static const auto found = reinterpret_cast<decltype(&(function))>((library).require(#function)); \
    return found;                                                                                    \
  }()
