// What other operations need from the for_range or while_loop that is being recorded.
#pragma once

#include <steep/random.hpp>

namespace steep::detail {

/// The number of a stream's next draw, which advances with the passes of the loops around it.
Value draw_number(Stream&);
/// Whether an element may have left a loop around this point, so that its indices must not be checked.
bool is_masked();
/// Hands the codes of a checked index to the innermost loop, unless they are free of it. See lib/trace/fault.hpp.
bool report_to_loop(const Value& codes);

}  // namespace steep::detail
