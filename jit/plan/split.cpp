// Chooses cuts where the fewest bytes are live, and copies each stretch into a trace of its own.
#include "jit/plan/split.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/ir/loops.hpp"

namespace steep::detail::jit {
namespace {

constexpr unsigned kArrayWeight = 12;

class Splitter {
 public:
  Splitter(const Trace& trace, std::size_t input_count, unsigned most_weight)
      : trace_(trace),
        program_(trace.program),
        loops_(program_),
        last_use_(last_uses(program_)),
        most_weight_(most_weight),
        array_count_(input_count),
        live_bytes_(program_.size() + 1),
        counted_in_(program_.size(), kNone),
        array_of_(program_.size()) {
    for (Id id = 0; id < program_.size(); ++id) {
      if (floats(id) || last_use_[id] == kNone) continue;
      live_bytes_[id + 1] += trace.bytes(id);
      live_bytes_[last_use_[id] + 1] -= trace.bytes(id);
    }
    std::partial_sum(live_bytes_.begin(), live_bytes_.end(), live_bytes_.begin());
  }

  /// Where the piece that starts at `begin` ends.
  Id find_end(Id begin) {
    Id best = kNone;
    unsigned weight = 0, loop_weight = 0;
    for (Id id = begin; id < program_.size(); ++id) {
      const bool can_cut = loops_.outermost[id] == id || (!loops_.inside(id) && program_[id].op.kind != Kind::Exit);
      if (can_cut) {
        // A loop is never cut, so its size must not part it from what comes before and after.
        weight += std::min(std::exchange(loop_weight, 0), most_weight_ / 4);
        if (2 * weight > most_weight_ && (best == kNone || live_bytes_[id] <= live_bytes_[best])) best = id;
        if (weight > most_weight_) return best;
      }
      if (floats(id)) continue;
      (loops_.inside(id) ? loop_weight : weight) += 1 + cost_of(program_[id].op) / 8;
      if (is_collective(program_[id].op.kind) || last_use_[id] == kNone) weight += kArrayWeight;
      for (const Id from : program_[id].operands()) {
        if (!is_foreign(from, begin) || std::exchange(counted_in_[from], begin) == begin) continue;
        weight += floats(from) && program_[from].op.kind != Kind::Input ? cost_of(program_[from].op) / 8 : kArrayWeight;
      }
    }
    return program_.size();
  }

  Trace extract(Id begin, Id end) {
    TraceBuilder piece(end - begin);
    std::unordered_map<Id, Id> new_id;
    const auto copy = [&](Id id) {
      Instruction instruction = program_[id];
      for (Id& operand : instruction.operands()) operand = new_id.at(operand);
      new_id[id] = piece.add(instruction.op, trace_.shape(id), instruction.in, trace_.bindings.values[id]);
      if (instruction.op.kind == Kind::Table && piece.trace.bindings.table.empty()) {
        piece.trace.bindings.table = trace_.bindings.table;
      }
    };
    const auto bring = [&](Id id) {
      if (new_id.contains(id)) return;
      if (floats(id)) return copy(id);
      new_id[id] = piece.add({.type = program_[id].op.type}, trace_.shape(id), {}, array_of_[id]);
    };

    for (Id id = begin; id < end; ++id) {
      if (floats(id)) continue;
      for (const Id from : program_[id].operands()) {
        if (!is_foreign(from, begin)) continue;
        if (floats(from)) std::ranges::for_each(program_[from].operands(), bring);
        bring(from);
      }
    }
    for (Id id = begin; id < end; ++id) {
      if (floats(id)) continue;
      copy(id);
      if (last_use_[id] < end) continue;
      piece.trace.program.outputs.push_back(new_id[id]);
      array_of_[id] = array_count_++;
    }
    return std::move(piece.trace);
  }

  std::size_t array_of(Id id) const { return array_of_[id]; }

 private:
  /// Inputs and generated arrays belong to no piece. Each piece that reads one gets a copy.
  bool floats(Id id) const {
    const Instruction& instruction = program_[id];
    if (last_use_[id] == kNone || loops_.inside(id)) return false;
    if (instruction.op.kind != Kind::Random) return instruction.op.arity == 0;
    return std::ranges::all_of(instruction.operands(),
                               [&](Id from) { return program_[from].op.kind == Kind::Constant; });
  }
  bool is_foreign(Id id, Id begin) const { return id < begin || floats(id); }

  const Trace& trace_;
  const Program& program_;
  Loops loops_;
  std::vector<Id> last_use_;
  unsigned most_weight_;
  std::size_t array_count_;
  std::vector<std::size_t> live_bytes_;  // across a cut before each instruction
  std::vector<Id> counted_in_;           // the start of the last piece that was charged for an operand
  std::vector<std::size_t> array_of_;
};

}  // namespace

Pieces split(Trace trace, std::size_t input_count, unsigned most_weight) {
  Splitter splitter(trace, input_count, most_weight);
  Pieces pieces;
  Id begin = 0, end = splitter.find_end(0);
  if (end == trace.program.size()) {
    pieces.outputs.resize(trace.program.outputs.size());
    std::iota(pieces.outputs.begin(), pieces.outputs.end(), input_count);
    pieces.traces.push_back(std::move(trace));
    return pieces;
  }
  for (; begin < trace.program.size(); begin = end, end = splitter.find_end(begin)) {
    Trace piece = splitter.extract(begin, end);
    if (!piece.program.outputs.empty()) pieces.traces.push_back(std::move(piece));
  }
  for (const Id output : trace.program.outputs) pieces.outputs.push_back(splitter.array_of(output));
  return pieces;
}

}  // namespace steep::detail::jit
