// Chooses cuts where the fewest bytes are live, and copies each stretch into a trace of its own.
//
// A piece grows until its weight, which counts code and arrays, passes the limit. The cut then falls at the last place
// in its second half where the fewest bytes are live. In a host loop that is the end of a pass:
//
//     ... %40 = exp %39   %41 = add %37 %40  |  %42 = multiply %41 %c ...      only %41 crosses this cut
//
// What crosses a cut becomes an output of one piece, and an input of the later ones that read it.
#include "jit/plan/split.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "core/ir/materialise.hpp"

namespace steep::detail::jit {
namespace {

constexpr unsigned kArrayWeight = 12;

/// Inputs and generated arrays belong to no piece. Each piece that reads one gets a copy.
std::vector<bool> find_copied(const Program& program, const std::vector<Id>& last_use) {
  const std::vector<Recipe> recipes = recipes_of(program, always_stored(program));
  std::vector<bool> is_copied(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    const bool is_generated = !should_store(recipes[id], Reuse::InLaterProgram, program.axes(id) == 0) &&
                              std::ranges::all_of(program.operands(id), [&](Id from) { return bool{is_copied[from]}; });
    is_copied[id] = last_use[id] != kNone && (is_generated || program[id].op.is<prim::Input>());
  }
  return is_copied;
}

class Splitter {
 public:
  Splitter(const Trace& trace, std::size_t input_count, unsigned most_weight)
      : trace_(trace),
        program_(trace.program),
        last_use_(last_uses(program_)),
        most_weight_(most_weight),
        array_count_(input_count),
        live_bytes_(program_.size() + 1),
        counted_in_(program_.size(), kNone),
        array_of_(program_.size()),
        is_copied_(find_copied(program_, last_use_)) {
    for (Id id = 0; id < program_.size(); ++id) {
      if (is_copied(id) || last_use_[id] == kNone) continue;
      live_bytes_[id + 1] += trace.bytes(id);
      live_bytes_[last_use_[id] + 1] -= trace.bytes(id);
    }
    std::partial_sum(live_bytes_.begin(), live_bytes_.end(), live_bytes_.begin());
  }

  /// Where the piece that starts at `begin` ends.
  Id find_end(Id begin) {
    Id best = kNone;
    unsigned weight = 0;
    for (Id id = begin; id < program_.size(); ++id) {
      if (!program_[id].op.is<prim::Result>()) {
        if (2 * weight > most_weight_ && (best == kNone || live_bytes_[id] <= live_bytes_[best])) best = id;
        if (weight > most_weight_) return best;
      }
      if (is_copied(id)) continue;
      weight += own_weight(id);
      for (const Id from : program_.operands(id)) {
        if (!is_foreign(from, begin) || std::exchange(counted_in_[from], begin) == begin) continue;
        weight +=
            is_copied(from) && !program_[from].op.is<prim::Input>() ? code_size(program_, from) - 1 : kArrayWeight;
      }
    }
    return program_.size();
  }

  Trace extract(Id begin, Id end) {
    Piece piece;
    for (Id id = begin; id < end; ++id) {
      for (const Id from : is_copied(id) ? std::span<const Id>() : program_.operands(id)) {
        if (is_foreign(from, begin)) bring(piece, from);
      }
    }
    for (Id id = begin; id < end; ++id) {
      if (is_copied(id)) continue;
      copy(piece, id);
      if (last_use_[id] < end) continue;
      piece.out.trace.program.outputs.push_back(piece.new_id[id]);
      array_of_[id] = array_count_++;
    }
    piece.out.trace.bindings.table = trace_.bindings.table;
    return std::move(piece.out.trace);
  }

  std::size_t array_of(Id id) const { return array_of_[id]; }

 private:
  struct Piece {
    TraceBuilder out;
    std::unordered_map<Id, Id> new_id;
  };

  unsigned own_weight(Id id) const {
    const Operation& op = program_[id].op;
    const bool has_array = (is_materialised(op) && op.role() != Role::Given) || last_use_[id] == kNone;
    const unsigned code = is_replayed_loop(op) ? 0 : code_size(program_, id);
    // A loop is never cut, so its size must not part it from what comes before and after.
    return (program_[id].has_body() ? std::min(code, most_weight_ / 4) : code) + (has_array ? kArrayWeight : 0);
  }

  void copy(Piece& piece, Id id) const {
    std::vector<Id> operands;
    for (const Id from : program_.operands(id)) operands.push_back(piece.new_id.at(from));
    const Operation& op = program_[id].op;
    piece.new_id[id] = program_[id].has_body()
                           ? piece.out.add_with_body(op, operands, trace_.body(id))
                           : piece.out.add(op, trace_.shape(id), operands, trace_.bindings.values[id]);
  }

  /// Gives a piece a value from outside it.
  void bring(Piece& piece, Id id) const {
    if (piece.new_id.contains(id)) return;
    if (!is_copied(id)) {
      piece.new_id[id] = piece.out.input(trace_.type(id), trace_.shape(id), array_of_[id]);
      return;
    }
    for (const Id from : program_.operands(id)) bring(piece, from);
    copy(piece, id);
  }

  bool is_copied(Id id) const { return is_copied_[id]; }
  bool is_foreign(Id id, Id begin) const { return id < begin || is_copied(id); }

  const Trace& trace_;
  const Program& program_;
  std::vector<Id> last_use_;
  unsigned most_weight_;
  std::size_t array_count_;
  std::vector<std::size_t> live_bytes_;  // across a cut before each instruction
  std::vector<Id> counted_in_;           // the start of the last piece that was charged for an operand
  std::vector<std::size_t> array_of_;
  std::vector<bool> is_copied_;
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
