// A scatter_add of the values of all processes, with the bits of one that had them all.
#pragma once

#include "mpi/group.hpp"

namespace steep::detail::mpi {

/// Collective. Every process has the same real base. The values have the shape of the flat positions, which are I64s.
Value scatter_add_of_all(const Value& base, const Value& flat, const Value& values, const Layout&);

}  // namespace steep::detail::mpi
