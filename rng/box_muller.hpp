// The host's build of box_muller.cl:
//   void box_muller(std::uint32_t a, std::uint32_t b, float* first, float* second);
//   void box_muller(std::uint64_t a, std::uint64_t b, double* first, double* second);
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace steep::detail::exact {

#define BITS 32
#include "core/math/dialect_begin.inc"

#include "box_muller.cl"

#include "core/math/dialect_end.inc"

#define BITS 64
#include "core/math/dialect_begin.inc"

#include "box_muller.cl"

#include "core/math/dialect_end.inc"

}  // namespace steep::detail::exact
