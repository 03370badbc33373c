#include "os/local_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace sb::os {
namespace {

FileDescriptor make_socket() {
  return FileDescriptor(
      checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "cannot make a socket"));
}

/// `call` is bind or connect.
template <class Call>
int at_name(Call call, const FileDescriptor& socket, std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

bool peer_is_own_user(const FileDescriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace

std::optional<FileDescriptor> listen_locally(std::string_view name) {
  FileDescriptor socket = make_socket();
  const int bound = at_name(bind, socket, name);
  if (bound != 0 && errno == EADDRINUSE) {
    return std::nullopt;
  }
  checked(bound, "cannot name a socket");
  checked(listen(socket.get(), SOMAXCONN), "cannot listen on a socket");
  return socket;
}

FileDescriptor connect_locally(std::string_view name) {
  FileDescriptor socket = make_socket();
  checked(at_name(connect, socket, name), "cannot connect to " + std::string(name));
  if (!peer_is_own_user(socket)) {
    throw std::system_error(EACCES, std::generic_category(), "another user holds " + std::string(name));
  }
  return socket;
}

std::optional<FileDescriptor> accept_locally(const FileDescriptor& listener) {
  FileDescriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  return socket.get() >= 0 && peer_is_own_user(socket) ? std::optional(std::move(socket)) : std::nullopt;
}

}  // namespace sb::os
