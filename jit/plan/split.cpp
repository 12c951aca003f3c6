// Cuts a trace at the passes of its host loops, and then wherever a stretch is too heavy for one piece.
//
// A piece grows until its weight, which counts code and arrays, passes the limit. The cut then falls in its second
// half, where the fewest bytes are live:
//
//     ... %40 = exp %39   %41 = add %37 %40  |  %42 = multiply %41 %c ...      only %41 crosses this cut
//
// Of equally good places, a hash of the instructions around each picks one. So equal stretches are cut alike wherever
// they stand, and give equal pieces.
#include "jit/plan/split.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_set>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "core/support/hash.hpp"
#include "jit/plan/extract.hpp"
#include "jit/plan/rounds.hpp"

namespace steep::detail::jit {
namespace {

/// The stretches of one round.
using Stretches = std::vector<Stretch>;

std::vector<bool> instructions_in(std::span<const Repetition> repetitions, Id size) {
  std::vector<bool> repeated(size);
  for (const Repetition& each : repetitions)
    std::fill(repeated.begin() + each.start, repeated.begin() + each.end(), true);
  return repeated;
}

class Splitter {
 public:
  Splitter(const Trace& trace, const SplitOptions& options)
      : trace_(trace),
        program_(trace.program),
        options_(options),
        last_use_(last_uses(program_)),
        repetitions_(find_repetitions_beside_test()),
        extractor_(trace, options, last_use_, instructions_in(repetitions_, program_.size())) {}

  std::vector<Stretches> find_stretches() {
    std::vector<Stretches> rounds;
    Id done = 0;
    const auto add_up_to = [&](Id end) {
      const Id after_test =
          options_.test >= done && options_.test < end ? end_of_results(program_, options_.test) : done;
      for (const Id stop : {after_test, end}) {
        for (const Stretch& stretch : cut(done, stop)) rounds.push_back({stretch});
        done = stop;
      }
    };
    for (const auto& [start, period, passes, lag] : repetitions_) {
      add_up_to(start);
      Stretches& round = rounds.emplace_back(cut(start, start + period));
      for (Stretch& stretch : round) stretch = {stretch.begin, stretch.length, period, passes};
      done = start + period * passes;
    }
    add_up_to(program_.size());
    return rounds;
  }

  bool has_repetitions() const { return !repetitions_.empty(); }

  void extract(std::span<const Stretches> rounds, Pieces& pieces) {
    std::vector<std::vector<Piece>> extracted(rounds.size());
    for (std::size_t k = rounds.size(); k-- > 0;) extracted[k] = extractor_.extract(rounds[k]);
    for (std::vector<Piece>& round : extracted) {
      if (round.empty()) continue;
      pieces.rounds.push_back({pieces.list.size(), pieces.list.size() + round.size(), round[0].stretch.passes});
      std::ranges::move(round, std::back_inserter(pieces.list));
    }
    pieces.readers = extractor_.take_readers();
  }

 private:
  std::vector<Repetition> find_repetitions_beside_test() const {
    std::vector<Repetition> found = find_rounds(trace_, last_use_, options_.most_weight);
    std::erase_if(found,
                  [&](const Repetition& each) { return each.start <= options_.test && options_.test < each.end(); });
    return found;
  }

  /// Inputs and generated arrays weigh on the pieces that read them.
  bool is_free(Id id) { return program_[id].op.is<prim::Input>() || extractor_.is_recomputed(id, Reuse::InLaterPiece); }

  /// Across a cut before each instruction, from `begin` on.
  std::vector<std::size_t> live_bytes(Id begin, Id end) {
    std::vector<std::size_t> bytes(end - begin + 1);
    for (Id id = begin; id < end; ++id) {
      if (last_use_[id] == kNone || is_free(id)) continue;
      bytes[id - begin + 1] += trace_.bytes(id);
      if (last_use_[id] < end) bytes[last_use_[id] - begin + 1] -= trace_.bytes(id);
    }
    std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
    return bytes;
  }

  std::uint64_t hash_before(Id id) const {
    std::array<std::uint64_t, 8> operations{};
    for (Id k = 0; k < operations.size() && k < id; ++k)
      operations[k] = std::bit_cast<std::uint64_t>(program_[id - 1 - k].op);
    return hash_bytes(operations.data(), sizeof operations);
  }

  /// The places in the second half of the piece that starts at `begin`. None if all up to `end` fits.
  std::vector<Id> places_to_cut(Id begin, Id end) const {
    std::vector<Id> places;
    std::unordered_set<Id> arrays;
    unsigned weight = 0;
    for (Id id = begin; id < end; ++id) {
      if (!program_[id].op.is<prim::Result>()) {
        if (2 * weight > options_.most_weight) places.push_back(id);
        if (weight > options_.most_weight) return places;
      }
      weight += weight_of(program_, id, last_use_[id] == kNone, options_.most_weight);
      for (const Id from : program_.operands(id)) {
        const bool is_array = program_[from].op.is<prim::Input>() || (from < begin && program_[from].arity > 0);
        if (is_array && arrays.insert(from).second) weight += kArrayWeight;
      }
    }
    return {};
  }

  Stretches cut(Id first, Id end) {
    Stretches stretches;
    std::vector<std::size_t> live;
    for (Id begin = first; begin < end; begin += stretches.back().length) {
      const std::vector<Id> places = places_to_cut(begin, end);
      if (!places.empty() && live.empty()) live = live_bytes(first, end);
      const auto price = [&](Id id) { return std::tuple(live[id - first], hash_before(id), end - id); };
      stretches.push_back({begin, (places.empty() ? end : std::ranges::min(places, {}, price)) - begin});
    }
    return stretches;
  }

  const Trace& trace_;
  const Program& program_;
  const SplitOptions& options_;
  std::vector<Id> last_use_;
  std::vector<Repetition> repetitions_;
  Extractor extractor_;
};

}  // namespace

unsigned piece_weight_for(const Program& program) {
  // Up to two passes stand before a rolled loop, and it weighs as much as one more.
  constexpr unsigned kPassesBesideLoop = 4;
  unsigned weight = kPieceWeight;
  for (Id id = 0; id < program.size() && !program.bodies.empty(); ++id) {
    if (program[id].has_body() && runs_by_element(program[id].op) && 2 * code_size(program, id) > kPieceWeight)
      weight = std::max(weight, kPassesBesideLoop * code_size(program, id));
  }
  return weight;
}

Pieces in_one_piece(Trace trace) {
  const Program& program = trace.program;
  Pieces pieces{trace, {{{}, {0, program.size()}}}, {{0, 1, 1}}, std::vector<std::uint32_t>(program.size())};
  Piece& piece = pieces.list[0];
  for (Id id = 0; id < program.size(); ++id) {
    if (!program[id].op.is<prim::Input>()) continue;
    piece.inputs.emplace_back(id, Place{Place::Kind::Fixed, id});
    ++pieces.readers[id];
  }
  for (const Id output : program.outputs) {
    piece.outputs.emplace_back(output, Place{Place::Kind::Fixed, output});
    ++pieces.readers[output];
  }
  piece.trace = std::move(trace);
  pieces.is_uncut = true;
  return pieces;
}

Pieces split(Trace trace, const SplitOptions& options) {
  Splitter splitter(trace, options);
  const std::vector<Stretches> rounds = splitter.find_stretches();
  if (rounds.size() == 1 && !splitter.has_repetitions() && !options.is_body) return in_one_piece(std::move(trace));
  Pieces pieces;
  splitter.extract(rounds, pieces);
  pieces.whole = std::move(trace);
  return pieces;
}

}  // namespace steep::detail::jit
