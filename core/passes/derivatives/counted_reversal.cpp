// Reverses a loop whose passes are known. If its whole tape fits, that takes two loops:
//
//     %2 = loop %x, n passes        ->      %3 = loop %x %tape, n passes
//       x = step(x)                           tape(pass) = x;  x = step(x)
//                                           %6 = loop %bar %tape, n passes
//                                             bar = pullback(tape(n - 1 - pass), bar)
//
// Otherwise each stretch has such a pair, and plain loops advance between them. A checkpoint is just a loop's Results.
#include <fmt/format.h>

#include <map>

#include "core/ir/stack.hpp"
#include "core/passes/derivatives/checkpoints.hpp"
#include "core/passes/derivatives/reversed_loop.hpp"
#include "core/passes/derivatives/taped.hpp"

namespace steep::detail::passes {
namespace {

class CountedReversal final : public Reversal {
 public:
  CountedReversal(const LoopPullback& pass, std::size_t passes)
      : pass_(pass),
        taped_(choose_taped(pass.body, pass.carries, pass.pullback)),
        memory_{passes, pass.body.bytes(taped_), checkpoint_bytes(pass.body, pass.carries, taped_)} {}

  std::size_t whole_bytes() const override { return memory_.passes * memory_.tape + pass_.working_bytes(); }

  std::vector<Id> go_forward(TraceBuilder& out, std::span<const Id> operands, Budget budget, Kept& kept) override {
    captures_.assign(operands.begin() + static_cast<std::ptrdiff_t>(pass_.carries), operands.end() - 1);
    states_ = {{0, {operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(pass_.carries)}}};
    tapes_.clear();
    choose(budget, kept);
    if (keeps_all_) {
      for (std::size_t k = 0; k < stretches_; ++k) states_[k + 1] = write_tapes(out, {Move::Reverse, k, k + 1});
      return states_[stretches_];
    }
    for (; moves_.front().kind == Move::Advance; moves_.erase(moves_.begin())) advance(out, moves_.front());
    return write_tapes(out, moves_.front());
  }

  std::vector<Id> go_back(TraceBuilder& out, std::vector<Id> adjoints) override {
    for (const Move& move : moves_) {
      if (move.kind == Move::Advance) {
        advance(out, move);
        continue;
      }
      if (!tapes_.contains(move.first)) write_tapes(out, move);
      adjoints = reverse(out, move, adjoints);
    }
    return adjoints;
  }

 private:
  void choose(Budget budget, Kept& kept) {
    std::size_t longest = SIZE_MAX;
    for (const Id id : taped_) {
      longest = std::min(longest, budget.largest_array / pass_.body.bytes(id));
      kept.note_array(memory_.passes * pass_.body.bytes(id), pass_.body.shape(id).width);
    }
    const std::size_t room = budget.without(pass_.working_bytes()).bytes;
    keeps_all_ = memory_.passes * memory_.tape <= room;
    const Checkpoints chosen = choose_checkpoints(memory_, room, std::max<std::size_t>(longest, 1));
    stretch_ = chosen.stretch;
    stretches_ = divide_up(memory_.passes, stretch_);
    moves_ = binomial_moves(stretches_, chosen.count);
    if (keeps_all_) std::erase_if(moves_, [](const Move& move) { return move.kind == Move::Advance; });
    kept.notes.push_back(describe(std::min(chosen.count, stretches_ - 1)));
  }

  std::string describe(std::size_t checkpoints) const {
    const std::size_t passes = memory_.passes;
    if (memory_.tape == 0) return fmt::format("a loop of {} passes needs no tape", passes);
    if (keeps_all_)
      return fmt::format("a loop of {} passes is taped whole, in {}", passes, size_in_words(passes * memory_.tape));
    std::size_t runs = 0;
    for (const Move& move : moves_) runs += count_passes(move);
    return fmt::format(
        "a loop of {} passes is taped {} at a time from {} checkpoints, in {}; each pass runs forward {:.2f} times",
        passes, stretch_, checkpoints, size_in_words(stretch_ * memory_.tape + checkpoints * memory_.checkpoint),
        static_cast<double>(runs) / static_cast<double>(passes));
  }

  /// The first stretch is the short one, since the last is never repeated.
  std::size_t first_pass(std::size_t stretch) const {
    return stretch == 0 ? 0 : memory_.passes - (stretches_ - stretch) * stretch_;
  }
  std::size_t count_passes(const Move& move) const { return first_pass(move.end) - first_pass(move.first); }

  /// The number of a pass in the whole loop.
  Id pass_of(TraceBuilder& body, const Move& move, Id slot) const {
    return stretches_ == 1 ? slot : body.call(fn::add, {slot, body.constant(Type::I64, first_pass(move.first))});
  }

  /// Gives the carries, and then a tape of each of some values.
  std::vector<Id> run(TraceBuilder& out, const Move& move, std::span<const Id> taped) const {
    LoopBuilder loop(out, out.constant(Type::I64, count_passes(move)));
    const std::vector<Id> carries = carry_each(loop, states_.at(move.first));
    const Id slot = loop.body.add({prim::Counter{}, Type::I64}, {});
    const std::vector<Id> arrays = concatenated(carries, capture_each(loop, captures_));
    Rewriter inside = pass_.write_pass(loop.body, arrays, pass_of(loop.body, move, slot));
    loop.take_outputs(inside);
    for (const Id id : taped) {
      const Shape all = stack_shape(pass_.body.shape(id), count_passes(move));
      const Id tape = loop.carry(out.add({prim::Blank{}, pass_.body.type(id)}, all));
      loop.set_next(tape, with_slot(loop.body, tape, slot, inside[id]));
    }
    return loop.finish();
  }

  void advance(TraceBuilder& out, const Move& move) { states_[move.end] = run(out, move, {}); }

  /// Gives the carries after the stretch.
  std::vector<Id> write_tapes(TraceBuilder& out, const Move& move) {
    std::vector<Id> results = run(out, move, taped_);
    tapes_[move.first].assign(results.begin() + static_cast<std::ptrdiff_t>(pass_.carries), results.end());
    results.resize(pass_.carries);
    return results;
  }

  std::vector<Id> reverse(TraceBuilder& out, const Move& move, std::span<const Id> adjoints) const {
    LoopBuilder loop(out, out.constant(Type::I64, count_passes(move)));
    TraceBuilder& body = loop.body;
    const std::vector<Id> after = carry_each(loop, adjoints);
    const Id last = body.constant(Type::I64, count_passes(move) - 1);
    const Id slot = body.call(fn::subtract, {last, body.add({prim::Counter{}, Type::I64}, {})});
    std::vector<std::pair<Id, Id>> known;
    known.reserve(taped_.size());
    for (std::size_t k = 0; k < taped_.size(); ++k)
      known.emplace_back(taped_[k],
                         in_slot(body, loop.capture(tapes_.at(move.first)[k]), slot, pass_.body.shape(taped_[k])));
    // What follows from a carry that is not taped is not needed.
    std::vector<Id> unknown;
    for (const Id first : states_.at(0))
      unknown.push_back(body.add({prim::Blank{}, out.type(first)}, out.shape(first)));
    const std::vector<Id> arrays = concatenated(unknown, capture_each(loop, captures_));
    set_each_next(loop, after, pass_.write_pullback(body, arrays, pass_of(body, move, slot), after, known));
    return loop.finish();
  }

  const LoopPullback& pass_;
  std::vector<Id> taped_;
  LoopMemory memory_;
  std::size_t stretch_ = 0, stretches_ = 0;
  std::vector<Move> moves_;
  bool keeps_all_ = false;  // each stretch is taped on the first way forward
  std::vector<Id> captures_;
  std::map<std::size_t, std::vector<Id>> tapes_;   // of each stretch that has been taped
  std::map<std::size_t, std::vector<Id>> states_;  // before each stretch that has had a checkpoint
};

}  // namespace

std::unique_ptr<Reversal> counted_reversal(const LoopPullback& pass, std::size_t passes) {
  return std::make_unique<CountedReversal>(pass, passes);
}

}  // namespace steep::detail::passes
