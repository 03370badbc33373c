#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace sb::os {

/// Passes a system call's result on, or throws with errno if it is negative.
template <class Number>
Number checked(Number result, std::string_view action) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), std::string(action));
  }
  return result;
}

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept;
  ~FileDescriptor();

  int get() const { return number_; }

 private:
  int number_ = -1;
};

/// The two ends of a connection to a child. Neither is inherited unless it is handed over.
struct Ends {
  FileDescriptor ours;
  FileDescriptor theirs;
};

/// We read what they write.
Ends make_pipe();
Ends make_socket_pair();

}  // namespace sb::os
