#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sb {

/// Where an image has sb's tree.
inline constexpr std::string_view tree_in_image = "/opt/sb";

/// What each host's agent is to run in.
struct Container {
  std::string image;
  /// More words for `docker run`.
  std::vector<std::string> arguments;
};

/// A name becomes a word on docker's command line, so it must not pass for an option. Throws InputError.
void check_image_name(std::string_view image);

/// The server that the name starts with; empty for Docker's default one.
std::string registry_of(std::string_view image);

/// A line of shell that runs another, given as one more word, in a new container. The container lasts until
/// all that was started in it has ended, and is then removed.
std::string container_line(const Container& container);

}  // namespace sb
