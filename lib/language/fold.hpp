// A for_range with one array as its state, for operations whose kernels must not grow with a length.
#pragma once

#include <steep/loops.hpp>

namespace steep::detail {

/// Gives the state after `state = next(state, pass)` for each pass. `next` must keep its shape.
template <class Next>
Value fold_passes(std::size_t passes, Value state, Next next) {
  const StateEntry entry{
      .owner = &state, .count = 1, .at = [](void* owner, std::size_t) { return static_cast<Value*>(owner); }};
  for_range(0, static_cast<std::int64_t>(passes), [&](const Value& pass) { assign(state, next(state, pass)); },
            {entry});
  return state;
}

}  // namespace steep::detail
