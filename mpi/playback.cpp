// A collective waits in a queue, and so does work on whole arrays that needs its result. The queue is served only when
// a split value needs one, so that a single sweep over the paths computes the sums for all parameters.
#include "mpi/playback.hpp"

#include <functional>

#include "core/ir/loops.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail::mpi {
namespace {

// Each waiting scatter or product holds arrays of paths.
constexpr std::size_t kMostWaitingArrays = 16;

/// A value, which is missing for as long as its instruction waits.
using Slot = std::shared_ptr<std::optional<Value>>;
using Slots = std::vector<Slot>;

Slot slot_of(std::optional<Value> value) { return std::make_shared<std::optional<Value>>(std::move(value)); }
// NOLINTNEXTLINE(bugprone-unchecked-optional-access): the queue is served in order.
const Value& value_of(const Slot& slot) { return **slot; }
bool are_known(const Slots& slots) {
  return std::ranges::all_of(slots, [](const Slot& slot) { return slot->has_value(); });
}

std::vector<Value> values_of(const Slots& slots) {
  std::vector<Value> values;
  for (const Slot& slot : slots) values.push_back(value_of(slot));
  return values;
}

class Player {
 public:
  Player(const Narrowing& narrowing, const Exchange& exchange) : narrow_(narrowing), exchange_(exchange) {}

  /// Each value is let go after its last use, as a variable would be, so that it is neither stored nor copied in vain.
  Slots play(const Trace& trace, Slots arguments, std::int64_t pass = 0) {
    const Program& program = trace.program;
    const std::vector<Id> last_use = last_uses(program);
    Slots slots(program.size());
    for (Id id = 0; id < program.size(); ++id) {
      const Operation& op = program[id].op;
      if (op.is<prim::Parameter>()) slots[id] = arguments[op.as<prim::Parameter>().position];
      if (op.is<prim::Counter>()) slots[id] = slot_of(record_constant(pass));
    }
    arguments.clear();
    for (Id id = 0; id < program.size(); ++id) {
      if (slots[id] || program[id].op.is<prim::Result>()) continue;
      Slots operands;
      for (const Id from : program.operands(id)) operands.push_back(slots[from]);
      for (const Id from : program.operands(id)) {
        if (last_use[from] == id) slots[from].reset();
      }
      if (!program[id].has_body()) {
        slots[id] = play_instruction({trace, id}, std::move(operands));
        continue;
      }
      const Slots results = play_loop({trace, id}, std::move(operands));
      for (Id result = id + 1, end = end_of_results(program, id); result < end; ++result)
        slots[result] = results[program[result].op.as<prim::Result>().index];
    }
    Slots outputs;
    for (const Id output : program.outputs) outputs.push_back(slots[output]);
    return outputs;
  }

  /// The arrays among `kept` are stored by the same evaluation.
  void serve_queue(const Slots& kept = {}) {
    for (const Slot& slot : kept) {
      if (slot->has_value() && !value_of(slot).node().op.is<prim::Constant>()) work_.push_back(value_of(slot));
    }
    eval_values(std::exchange(work_, {}));
    for (const auto& [slot, compute] : std::exchange(queue_, {})) *slot = compute();
    waiting_arrays_ = 0;
  }

 private:
  bool is_collective(const InstructionView& at) const {
    const Operation& op = at.op();
    if (narrow_.is_split(at.shape())) return false;
    if (op.is<prim::Reduce>() || is_product(op)) return narrow_.is_split(at.shape(0));
    return op.is<prim::Scatter>() && narrow_.is_split(at.shape(1));
  }

  bool holds_collective(const Trace& trace) const {
    for (Id id = 0; id < trace.program.size(); ++id) {
      if (trace.program[id].has_body() ? holds_collective(trace.body(id)) : is_collective({trace, id})) return true;
    }
    return false;
  }

  Slot enqueue(std::function<Value()> compute) { return queue_.emplace_back(slot_of({}), std::move(compute)).first; }

  Slot play_instruction(const InstructionView& at, Slots operands) {
    const Shape shape = narrow_(at.shape());
    if (at.op().is<prim::Constant>())
      return slot_of(record_constant({at.type(), at.trace.bindings.values[at.id]}, shape));
    if (is_collective(at)) return start_collective(at, std::move(operands));
    if (narrow_.is_shifted_draw(at))
      operands.push_back(slot_of(record_constant(std::uint64_t{narrow_.layout.begin()})));
    const Operation op = operands.empty() ? at.op() : narrow_.operation(at, narrow_(at.shape(0)));
    const auto compute = [op, shape, operands] {
      return op.is<prim::Reshape>() ? reshape(value_of(operands[0]), shape) : record(op, shape, values_of(operands));
    };
    if (!are_known(operands)) {
      if (!narrow_.is_split(at.shape())) return enqueue(compute);
      serve_queue();
    }
    return slot_of(compute());
  }

  Slot start_collective(const InstructionView& at, Slots operands) {
    const Shape shape = at.shape();
    if (at.op().is<prim::Reduce>()) {
      const GlobalReduction reduction(at.op().as<prim::Reduce>().reducer, value_of(operands[0]), narrow_.layout);
      std::ranges::move(reduction.work(), std::back_inserter(work_));
      return enqueue([=, this] { return reshape(exchange_.reduce(reduction), shape); });
    }
    // The values of a scatter may be a single one, which may wait too.
    if (waiting_arrays_ >= kMostWaitingArrays || !operands.back()->has_value()) serve_queue();
    const Value first = value_of(operands[operands.size() - 2]);
    const Value second =
        is_product(at.op()) ? value_of(operands.back()) : spread(value_of(operands.back()), first.shape());
    work_.insert(work_.end(), {first, second});
    waiting_arrays_ += 2;
    if (!is_product(at.op()))
      return enqueue([=, this, base = operands[0]] { return exchange_.scatter_add(value_of(base), first, second); });
    // The blocks of a product's terms are not those of the partition.
    const Operation op = matrix_product(at.op()).operation_for(at.type(), shape, narrow_.layout.total());
    return enqueue(
        [=, this] { return record(op, shape, std::array{exchange_.whole(first), exchange_.whole(second)}); });
  }

  Slots play_loop(const InstructionView& at, Slots operands) {
    const Trace body = at.trace.body(at.id);
    if (holds_collective(body)) return play_passes(at.op().as<prim::Loop>(), body, std::move(operands));
    if (!are_known(operands)) serve_queue();
    Trace own = narrow_.body(body);
    const Operation op = with_way_of(at.op(), own.program);
    Slots results;
    for (Value& result : record_with_body(op, values_of(operands), std::move(own)))
      results.push_back(slot_of(std::move(result)));
    return results;
  }

  /// The test of such a loop is on whole arrays, since a user's own loop cannot hold a collective.
  Slots play_passes(prim::Loop loop, const Trace& body, Slots arrays) {
    serve_queue(arrays);
    const std::int64_t passes = loop.has_test() ? INT64_MAX : Arrayi64(value_of(arrays.back())).read_scalar();
    const Slots captures(arrays.begin() + loop.carries, arrays.end());
    arrays.resize(loop.carries);
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      Slots before = loop.has_test() ? arrays : Slots();
      arrays.insert(arrays.end(), captures.begin(), captures.end());
      arrays = play(body, std::move(arrays), pass);
      serve_queue(arrays);
      if (loop.has_test() && !Mask(reduce(Reducer::Max, value_of(arrays.back()), kAllAxes, {})).read_scalar())
        return before;
      arrays.resize(loop.carries);
    }
    return arrays;
  }

  const Narrowing& narrow_;
  const Exchange& exchange_;
  std::vector<std::pair<Slot, std::function<Value()>>> queue_;
  std::vector<Value> work_;  // this process's share of the collectives in the queue
  std::size_t waiting_arrays_ = 0;
};

}  // namespace

std::vector<Value> play_back(const Trace& trace, std::vector<Value> arguments, const Narrowing& narrowing,
                             const Exchange& exchange) {
  const RewritePause pause;
  const Trace playable = with_table_as_arrays(trace, arguments, narrowing);
  Slots slots;
  for (Value& argument : arguments) slots.push_back(slot_of(std::move(argument)));
  Player player(narrowing, exchange);
  const Slots outputs = player.play(playable, std::move(slots));
  player.serve_queue();
  return values_of(outputs);
}

}  // namespace steep::detail::mpi
