#include "core/error.hpp"
#include "worker/context.hpp"

namespace sb {

void run_transformer(Context& /*context*/) {
  throw Unavailable("this build of sb has no training engine");
}

void run_cnn(Context& context) {
  run_transformer(context);
}

void run_lstm(Context& context) {
  run_transformer(context);
}

}  // namespace sb
