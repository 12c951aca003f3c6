#include "core/passes/derivatives/blocks.hpp"
namespace steep::detail::passes {
std::optional<Blocks> choose_blocks(const Trace&, const Kept&, Budget) { return {}; }
Trace in_blocks(const Trace& pullback, const Blocks&) { return pullback; }
}  // namespace steep::detail::passes
