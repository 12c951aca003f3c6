// Reads and writes elements at a flat index, with the widest access that its pattern allows.
#pragma once

#include <string_view>

#include "core/ir/operation.hpp"
#include "jit/emit/index.hpp"

namespace steep::detail::jit {

/// An expression for elements as they lie in memory. `streams` says that the next vectors of the domain read the next
/// elements.
std::string load_text(const Code&, const Lanes&, Type, std::string_view array, const Index&, bool streams = false);
/// Names that expression. It may be reused or leave its loops, so the elements must not change meanwhile.
Term load(Code&, const Lanes&, Type, std::string_view array, const Index&, bool streams = false);
/// The index is a ramp, or the kernel has one lane.
void store(Code&, const Lanes&, const Term& value, std::string_view array, const Index&);
/// Elements of a random array, which are computed in place of a load.
Term draw(Code&, const Lanes&, const Operation& random, std::span<const Term> operands, const Index&);

}  // namespace steep::detail::jit
