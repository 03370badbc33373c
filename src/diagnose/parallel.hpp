#pragma once

#include <cstddef>
#include <functional>

namespace sb {

/// Runs `work` on a few threads at once, this one among them, and passes on an exception.
void on_each_thread(const std::function<void()>& work);

/// Calls `work` once with each index below `count`, in no fixed order.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// The same for results that are too large to hold all at once: `take` gets each index in order, on this
/// thread, once `make` is done with it and a batch of others.
void parallel_in_order(std::size_t count, const std::function<void(std::size_t)>& make,
                       const std::function<void(std::size_t)>& take);

}  // namespace sb
