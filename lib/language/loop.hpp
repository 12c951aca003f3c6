// What other operations need from the for_range or while_loop that is being recorded.
#pragma once

#include <optional>
#include <steep/error.hpp>
#include <steep/random.hpp>

namespace steep::detail {

/// A body that cannot stand for all of its passes. A for_range with host bounds catches it, and records them one by
/// one.
struct PassesDiffer : ArgumentError {
  using ArgumentError::ArgumentError;
};

/// The number of a stream's next draw, which advances with the passes of the loops around it.
Value draw_number(Stream&);
/// The elements that have not left a loop around this point. Nothing if none can have.
std::optional<Value> active_elements();

}  // namespace steep::detail
