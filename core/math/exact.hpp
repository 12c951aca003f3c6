// The host's build of the real functions, which give the same bits on every engine. Each is overloaded for float and
// double, and is within 4 ULP. The scrambling of Sobol points is here too, as are the gamma and Poisson draws.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace steep::detail::exact {

#define BITS 32
#include "dialect_begin.inc"

#include "real_functions.inc"
#include "scramble.cl"

#include "dialect_end.inc"

#define BITS 64
#include "dialect_begin.inc"

#include "real_functions.inc"

#include "draws/poisson_draw.cl"

#include "dialect_end.inc"

}  // namespace steep::detail::exact
