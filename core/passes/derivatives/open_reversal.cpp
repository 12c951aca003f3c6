// Reverses a loop whose passes are known only once it has run. It has a stack of checkpoints, and places them as it
// goes:
//
//     count the passes of the loop
//     for each pass, from the last:
//       advance to it from the top checkpoint, pushing others on the way
//       go back through it, and pop its checkpoint if it has one
//
// If the passes ahead fit the free slots, each gets one. Otherwise half of those are spread evenly over them. An
// element that leaves the loop early keeps its state through selects, so all elements go back through all passes.
#include <fmt/format.h>

#include <algorithm>

#include "core/ir/stack.hpp"
#include "core/passes/derivatives/reversed_loop.hpp"

namespace steep::detail::passes {
namespace {

// 32 slots reverse 250 passes in two sweeps, and 256 slots a hundred million in about eight. More than 32 must fit what
// an unevaluated trace may pin.
constexpr std::size_t kFewestSlots = 4, kUsualSlots = 32, kMostSlots = 256, kBytesForMoreSlots = std::size_t{256} << 20;

/// Arithmetic on single I64s.
struct Counting {
  TraceBuilder& out;

  Id number(std::size_t n) const { return out.constant(Type::I64, n); }
  Id plus(Id a, Id b) const { return out.call(fn::add, {a, out.convert(b, Type::I64)}); }
  Id minus(Id a, Id b) const { return out.call(fn::subtract, {a, out.convert(b, Type::I64)}); }
  Id at_least(Id a, std::size_t least) const { return out.call(fn::max, {a, number(least)}); }
  Id is_below(Id a, Id b) const { return out.call(fn::isless, {a, b}); }
  Id over(Id a, Id b) const { return out.call(fn::divide, {a, b}); }
};

/// The stack, as a list of carries: the slot of its top, the pass of each slot, and the slots of each carry.
enum StackPart : std::uint8_t { kTop, kPasses, kFirstState };

class OpenReversal final : public Reversal {
 public:
  OpenReversal(const LoopPullback& pass, bool has_test, std::size_t most_slots)
      : pass_(pass), has_test_(has_test), each_(pass.bytes_of_carries()), most_slots_(most_slots) {}

  std::size_t whole_bytes() const override { return wanted_slots() * each_ + pass_.working_bytes(); }

  std::vector<Id> go_forward(TraceBuilder& out, std::span<const Id> operands, Budget budget, Kept& kept) override {
    const auto first_capture = operands.begin() + static_cast<std::ptrdiff_t>(pass_.carries);
    firsts_.assign(operands.begin(), first_capture);
    captures_.assign(first_capture, operands.end() - (has_test_ ? 0 : 1));
    passes_ = has_test_ ? kNone : operands.back();
    const std::size_t room = std::min(budget.without(pass_.working_bytes()).bytes, budget.largest_array);
    slots_ = std::clamp(room / each_, kFewestSlots, wanted_slots());
    for (const Id first : firsts_) kept.note_array(slots_ * out.trace.bytes(first), out.shape(first).width);
    kept.notes.push_back(fmt::format(
        "a loop with a test has {} checkpoints, in {}; up to {} passes run forward twice, and more run more often",
        slots_ - 1, size_in_words(slots_ * each_), slots_ - 1));
    return count_passes(out);
  }

  std::vector<Id> go_back(TraceBuilder& out, std::vector<Id> adjoints) override {
    LoopBuilder loop(out, kNone);
    TraceBuilder& body = loop.body;
    const Counting count{body};
    const std::vector<Id> after = carry_each(loop, adjoints), stack = carry_each(loop, first_stack(out));
    const Id left = loop.carry(passes_);
    loop.set_test(count.is_below(count.number(0), left));
    // An engine may run the pass whose test fails, so that must stay inside the stack too.
    const Id wanted = count.at_least(count.minus(left, count.number(1)), 0);
    loop.set_next(left, wanted);

    const std::vector<Id> captures = capture_each(loop, captures_);
    std::vector<Id> next = advance(body, stack, captures, wanted);
    const std::span state = std::span(next).subspan(stack.size(), pass_.carries);
    set_each_next(loop, after,
                  pass_.write_pullback(body, concatenated({state.begin(), state.end()}, captures), wanted, after));
    const Id is_spent = body.call(fn::isequal, {in_slot(body, next[kPasses], next[kTop], {}), wanted});
    next[kTop] = count.at_least(count.minus(next[kTop], is_spent), 0);
    set_each_next(loop, stack, next);

    std::vector<Id> before = loop.finish();
    before.resize(adjoints.size());
    return before;
  }

 private:
  std::size_t wanted_slots() const {
    return std::min(std::clamp(kBytesForMoreSlots / each_, kUsualSlots, kMostSlots), most_slots_);
  }

  /// Gives the carries' last values.
  std::vector<Id> count_passes(TraceBuilder& out) {
    LoopBuilder loop(out, passes_);
    TraceBuilder& body = loop.body;
    const std::vector<Id> carries = carry_each(loop, firsts_);
    const Id pass = body.add({prim::Counter{}, Type::I64}, {});
    Rewriter inside = pass_.write_pass(body, concatenated(carries, capture_each(loop, captures_)), pass);
    loop.take_outputs(inside);
    if (!has_test_) return loop.finish();

    const Id mask = inside[pass_.body.program.outputs.back()];
    const Id own_passes = loop.carry(out.constant(Type::I64, 0, body.shape(mask)));
    loop.set_next(own_passes, Counting{body}.plus(own_passes, mask));
    std::vector<Id> results = loop.finish();
    passes_ = results.back();
    for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y, Axis::X})
      passes_ = out.reduce(Reducer::Max, passes_, only(axis), with_extent(out.shape(passes_), axis, 1));
    results.pop_back();
    return results;
  }

  std::vector<Id> first_stack(TraceBuilder& out) const {
    std::vector<Id> stack{out.constant(Type::I64, 0), out.constant(Type::I64, 0, stack_shape({}, slots_))};
    for (const Id first : firsts_) {
      const Id blank = out.add({prim::Blank{}, out.type(first)}, stack_shape(out.shape(first), slots_));
      stack.push_back(with_slot(out, blank, stack[kTop], first));
    }
    return stack;
  }

  /// Gives the stack, and then the carries at the start of the wanted pass.
  std::vector<Id> advance(TraceBuilder& out, std::span<const Id> stack, std::span<const Id> captures, Id wanted) const {
    const Counting around{out};
    const Id from = in_slot(out, stack[kPasses], stack[kTop], {}), ahead = around.minus(wanted, from);
    const Id free = around.minus(around.number(slots_ - 2), stack[kTop]);
    const Id spread =
        around.plus(around.over(ahead, around.at_least(around.over(free, around.number(2)), 2)), around.number(1));
    const Id spacing = out.call(fn::cond, {around.is_below(free, ahead), spread, around.number(1)});

    LoopBuilder loop(out, kNone);
    TraceBuilder& body = loop.body;
    const Counting count{body};
    const std::vector<Id> own = carry_each(loop, stack);
    std::vector<Id> state;
    state.reserve(pass_.carries);
    for (std::size_t k = 0; k < pass_.carries; ++k)
      state.push_back(loop.carry(
          in_slot(out, stack[kFirstState + k], stack[kTop], pass_.body.shape(pass_.body.program.outputs[k]))));
    const Id pass = loop.carry(from), next_pass = count.plus(pass, count.number(1));
    loop.set_test(count.is_below(pass, loop.capture(wanted)));
    loop.set_next(pass, next_pass);
    Rewriter inside = pass_.write_pass(body, concatenated(state, capture_each(loop, captures)), pass);

    // Each state goes to the slot above the top, and is pushed by moving the top there.
    const Id above = count.plus(own[kTop], count.number(1));
    const Id since = count.minus(next_pass, in_slot(body, own[kPasses], own[kTop], {}));
    const Id pushes = body.call(fn::bit_and, {body.call(fn::isgreaterequal, {since, loop.capture(spacing)}),
                                              count.is_below(above, count.number(slots_ - 1))});
    loop.set_next(own[kTop], count.plus(own[kTop], pushes));
    loop.set_next(own[kPasses], with_slot(body, own[kPasses], above, next_pass));
    for (std::size_t k = 0; k < pass_.carries; ++k) {
      const Id next = inside[pass_.body.program.outputs[k]];
      loop.set_next(state[k], next);
      loop.set_next(own[kFirstState + k], with_slot(body, own[kFirstState + k], above, next));
    }
    return loop.finish();
  }

  const LoopPullback& pass_;
  bool has_test_;
  std::size_t each_;  // the bytes of a slot
  std::size_t most_slots_, slots_ = 0;
  std::vector<Id> firsts_, captures_;
  Id passes_ = kNone;
};

}  // namespace

std::unique_ptr<Reversal> open_reversal(const LoopPullback& pass, bool has_test, std::size_t most_slots) {
  return std::make_unique<OpenReversal>(pass, has_test, most_slots);
}

}  // namespace steep::detail::passes
