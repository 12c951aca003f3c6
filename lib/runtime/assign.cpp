// Gives a variable its next value, and evaluates that if its trace has grown too heavy.
#include <steep/runtime.hpp>

#include "core/support/embedding.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/trace/body.hpp"
#include "lib/trace/keep.hpp"
#include "lib/trace/linearize.hpp"
#include "lib/trace/variables.hpp"

namespace steep::detail {
namespace {

// A host loop of 100,000 steps still rolls into one kernel.
constexpr std::uint32_t kDeepestTrace = 1 << 19;

}  // namespace

bool is_pending_variable(const Node& node) {
  return !node.is_stored() && node.arity != 0 && Body::recording() == nullptr && node.scope == 0;
}

FlushCause cause_to_flush(const Node& node) {
  if (node.backlog.depth.load(std::memory_order_relaxed) > kDeepestTrace) return FlushCause::Depth;
  return node.backlog.pinned_bytes.load(std::memory_order_relaxed) > kMostPinnedBytes ? FlushCause::PinnedMemory
                                                                                      : FlushCause::None;
}

void assign(Value& variable, Value next) {
  Body::note(variable);
  variable = std::move(next);
  note_variable(variable.node());
}

void assign(Complex& variable, Complex next) {
  Body::note(variable.re);
  Body::note(variable.im);
  variable = std::move(next);
  // An evaluation of the first part takes along the variables that it knows of.
  if (Node& second = variable.im.node(); is_pending_variable(second)) note_assigned(second);
  note_variable(variable.re.node());
  note_variable(variable.im.node());
}

Value take(Value& variable) noexcept {
  if (Body::recording() != nullptr) return variable;
  return std::move(variable);
}

void note_variable(Node& node) {
  if (!is_pending_variable(node)) return;
  note_assigned(node);

  Backlog& backlog = node.backlog;
  const FlushCause cause = cause_to_flush(node);
  if (cause == FlushCause::None) return;
  const bool deep = cause == FlushCause::Depth;
  if (!deep) {
    // Arrays that the user still holds would be in memory anyway, and a larger result would not help.
    const std::size_t freed = orphaned_bytes(node);
    const bool helps = freed > kMostPinnedBytes / 2 && freed >= 2 * node.bytes();
    backlog.pinned_bytes = freed > kMostPinnedBytes / 2 ? 0 : freed;
    if (!helps) return;
  }
  const auto flush = [&] {
    evaluate(std::array{&node}, Site(deep ? "a trace that grew too long" : "a trace that pinned too much memory", 0));
    // The memory is free only once the device has read it.
    if (!deep) finish();
  };
  if (embedding.run_flush != nullptr) {
    embedding.run_flush(flush);
  } else {
    flush();
  }
}

}  // namespace steep::detail
