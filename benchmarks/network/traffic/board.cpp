#include "benchmarks/network/traffic/board.hpp"

#include "core/json.hpp"

namespace sb::network {

Notices swap_notices(Context& context, const Notices& own) {
  Notices all;
  for (const auto& [rank, payload] : context.gather(own.empty() ? "" : dump(Json(own)))) {
    all.merge(Json::parse(payload).get<Notices>());
  }
  return all;
}

}  // namespace sb::network
