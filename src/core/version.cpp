#include "core/version.hpp"

namespace sb {

std::string_view version() {
  return SB_VERSION;
}

}  // namespace sb
