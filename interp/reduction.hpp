// Reductions that take their input a chunk at a time, in flat order.
#pragma once

#include <memory>

#include "core/ir/primitives.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

class Reduction {
 public:
  Reduction() = default;
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;
  virtual ~Reduction() = default;
  /// The result is complete once every element has been fed.
  virtual void feed(const void* elements, std::size_t count) = 0;
};

/// Uses the type and shape of `input`, and not its data.
std::unique_ptr<Reduction> start_reduction(prim::Reduce, const Source& input, void* out);

}  // namespace steep::detail::interp
