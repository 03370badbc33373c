#pragma once

namespace sb {

inline constexpr bool has_portal_instructions = false;

inline bool write_portal(void* /*portal*/, const void* /*descriptor*/, bool /*shared*/) {
  return false;
}

}  // namespace sb
