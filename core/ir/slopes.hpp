// The parts of the function table's derivatives that are too long for a row.
//
// Each is accurate over the whole range, and so is its own derivative. Where a plain formula is accurate too, they give
// its bits, which users' stored results depend on: they leave it by a select, or scale it by a power of two.
#pragma once

#include "core/ir/derivative.hpp"

namespace steep::detail::symbolic {

// Factors of slopes.

Symbol one_minus_square(const Symbol&);
/// exp(a b), without the error of the rounded product.
Symbol exp_of_product(const Symbol& a, const Symbol& b);
Symbol digamma(const Symbol&);

// Slopes, from the operand `a` and the result `y`.

Symbol acosh_slope(const Symbol& a);
Symbol cbrt_slope(const Symbol& y);
/// Of a gamma variate y by its shape `a`, at a fixed probability.
Symbol gamma_draw_slope(const Symbol& a, const Symbol& y);
Symbol normal_icdf_slope(const Symbol& a, const Symbol& y);
Symbol rootn_slope(const Symbol& a, const Symbol& n, const Symbol& y);
Symbol tanh_slope(const Symbol& a, const Symbol& y);

// Whole tangents.

Symbol atan_tangent(const Symbol& a, const Symbol& da);
/// `per_radian` is the unit of the angle.
Symbol atan2_tangent(const Dual&, double per_radian);
Symbol complex_quotient_tangent(const Dual&);
Symbol gamma_moment_tangent(const Dual&);
Symbol hypot_slope_tangent(const Dual&);
Symbol power_tangent(const Dual&);
Symbol quotient_tangent(const Dual&);
Symbol remainder_tangent(const Dual&);
Symbol smoothstep_tangent(const Dual&);
Symbol times_quotient_tangent(const Dual&);

}  // namespace steep::detail::symbolic
