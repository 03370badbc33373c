#include "run/container.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "run/remote_shell.hpp"

namespace sb {
namespace {

/// Docker refuses --gpus where there is no driver. SuperBench's users keep their files in ~/sb-workspace.
constexpr const char* outside =
    R"(if test -e /dev/nvidiactl; then set -- --gpus=all "$@"; fi; )"
    R"(if test -d ~/sb-workspace; then set -- --volume ~/sb-workspace:/root --workdir /root "$@"; fi; )"
    R"(exec docker run "$@")";

/// Open MPI's daemon goes into the background, and the supervisor outlives even that.
constexpr const char* inside =
    R"(keeper=$0/libexec/sb/sb-keeper; test -x $keeper || { echo "the image has no sb in $0; build one from dockerfile/" >&2; exit 1; }; )"
    R"(exec $keeper --linger $PPID /bin/sh -c "$1")";

}  // namespace

void check_image_name(std::string_view image) {
  if (!Regex(R"(^[A-Za-z0-9][A-Za-z0-9_.:/@-]*\z)").search(image)) {
    throw InputError(fmt::format("'{}' is not of the form [REGISTRY/]NAME[:TAG]", printable(image)));
  }
}

std::string registry_of(std::string_view image) {
  const std::string_view first = image.substr(0, image.find('/'));
  const bool is_server = first == "localhost" || first.find_first_of(".:") != std::string_view::npos;
  return std::string(is_server && first != image ? first : "");
}

std::string container_line(const Container& container) {
  std::vector<std::string> words = {
      "--rm",
      // A pull would outlast every timeout.
      "--pull=never",
      // The work goes on when the connection that started it is lost.
      "--sig-proxy=false",
      // For the adapters, the disks and the kernel log.
      "--privileged",
      "--ulimit=memlock=-1",
      // It is also how a new agent finds the supervisor in an earlier container.
      "--network=host",
      "--ipc=host",
      "--volume=/mnt:/mnt",
      "--env=CUDA_VISIBLE_DEVICES",
  };
  words.insert(words.end(), container.arguments.begin(), container.arguments.end());
  words.insert(words.end(),
               {"--entrypoint=/bin/sh", container.image, "-c", inside, std::string(tree_in_image)});
  return script_line(outside, words);
}

}  // namespace sb
