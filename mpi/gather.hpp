// Puts the processes' parts of a vector together.
#pragma once

#include "mpi/group.hpp"

namespace steep::detail::mpi {

/// Collective. The whole vector on the root, or on all for a negative one. No derivative goes through it.
Value gather_parts(std::string_view operation, const Value& part, const Layout&, int root);

}  // namespace steep::detail::mpi
