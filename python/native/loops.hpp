// What other operations need to know of the loops.
#pragma once

namespace steep::python {

/// Whether this thread is recording the body of a parallel_for.
bool is_in_parallel_for();

}  // namespace steep::python
