#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace sb {

/// Where a piece of input came from. Line 0 stands for the whole file.
struct Location {
  std::string file;
  int line = 0;
};

std::string to_string(const Location& location);

/// The user's input is wrong.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Location& location, std::string_view cause);
};

/// This machine lacks what the work needs. That says nothing against its health.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The kind of hardware that the work is about is not there, so a built-in suite may leave the work out.
class NoHardware : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

/// The part under test failed.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Calls `action`, and gives any InputError that it throws a location and a subject.
template <class Action>
decltype(auto) located(const Location& location, std::string_view subject, Action&& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(location, std::string(subject) + ": " + error.what());
  }
}

}  // namespace sb
