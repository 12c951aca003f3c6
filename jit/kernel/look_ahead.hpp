// Tells what a value will be in a later pass of its loop.
//
//     for (int k = 0; k < n; ++k) {
//       int v0 = k * a;              v0 + b, in pass j, is j * a + b
#pragma once

#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

/// The loop whose body this is, if it counts up by 1 to an end that is known before it. Otherwise null.
const For* counted_loop(const Block& body);
const Value& end_of(const For& counted);

/// Whether the loop's counter is all that changes the value from pass to pass, by arithmetic alone.
bool can_look_ahead(const Code&, const For&, const Value&);
/// For such a value.
Value in_pass(Code&, const For&, const Value&, const Value& pass);

}  // namespace steep::detail::jit
