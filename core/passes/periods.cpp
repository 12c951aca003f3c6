// Each instruction has a token, which hashes what it and its operands do but not where they stand. From an anchor, a
// search reads twice its reach of tokens and takes the period of the longest stretch that repeats:
//
//     random multiply exp add  random multiply exp add  random multiply ...        a period of 4
//
// A loop is thus found within its first few passes. Proving it takes one more look at each instruction.
#include "core/passes/periods.hpp"

#include <algorithm>
#include <bit>

#include "core/ir/loops.hpp"
#include "core/support/hash.hpp"

namespace steep::detail::passes {
namespace {

// A search finds periods up to its reach, and each reach is some times the one before.
constexpr std::size_t kShortestReach = 8, kReachFactor = 4;
// Each reach of instructions has this many anchors, so the scan takes linear time for each reach.
constexpr std::size_t kAnchorsInReach = 2;
// A longer search stays this many of its reaches behind. It reads two, so the shorter ones have seen all of that.
constexpr std::size_t kLagInReaches = 3;
constexpr Id kMostMultiple = 8;

bool look_alike(const Program& program, Id a, Id b) {
  return program[a].op == program[b].op && program[a].arity == program[b].arity && program.axes(a) == program.axes(b);
}

class PeriodGuesser {
 public:
  explicit PeriodGuesser(const Program& program) : program_(program), tokens_(program.size()) {}

  /// The period of the longest stretch of tokens from `anchor` that repeats, or 0. This is Knuth, Morris and Pratt's
  /// failure function.
  Id period_at(Id anchor, std::size_t reach) {
    const auto window = static_cast<Id>(std::min<std::size_t>(2 * reach, program_.size() - anchor));
    border_.assign(window, 0);
    Id period = 0;
    for (Id i = 1, matched = 0; i < window; ++i) {
      while (matched > 0 && token(anchor + i) != token(anchor + matched)) matched = border_[matched - 1];
      if (token(anchor + i) == token(anchor + matched)) ++matched;
      border_[i] = matched;
      if (2 * matched > i) period = i + 1 - matched;
    }
    return period;
  }

 private:
  /// Equal for the same instruction in every pass but the first. Most of a long loop's are never needed.
  std::uint32_t token(Id id) {
    if (tokens_[id] != 0) return tokens_[id];
    words_.assign({std::bit_cast<std::uint64_t>(program_[id].op), program_.axes(id)});
    for (const Id operand : program_.operands(id)) words_.push_back(std::bit_cast<std::uint64_t>(program_[operand].op));
    return tokens_[id] = static_cast<std::uint32_t>(hash_bytes(words_.data(), words_.size() * sizeof(std::uint64_t)));
  }

  const Program& program_;
  std::vector<Id> border_;
  std::vector<std::uint64_t> words_;   // scratch for a token
  std::vector<std::uint32_t> tokens_;  // 0 until needed
};

}  // namespace

std::vector<Guess> Guess::multiples(const Program& program) const {
  std::vector<Guess> guesses{*this};
  const Id alike = Guess{anchor, period, anchor}.extent(program, 2 * kMostMultiple).passes;
  for (Id times = 2; 2 * times <= alike; ++times) guesses.push_back({anchor, times * period, earliest});
  return guesses;
}

Repetition Guess::extent(const Program& program, Id most) const {
  Id start = anchor, end = anchor + period;
  while (start > earliest && look_alike(program, start - 1, start - 1 + period)) --start;
  const std::size_t limit = std::min<std::size_t>(program.size(), start + std::size_t{most} * period);
  while (end < limit && look_alike(program, end, end - period)) ++end;
  return {start, period, (end - start) / period};
}

void scan_for_periods(const Program& program, const std::function<std::optional<Repetition>(const Guess&)>& prove) {
  PeriodGuesser guesser(program);
  std::size_t longest = kShortestReach;
  while (kFewestPasses * longest <= program.size()) longest *= kReachFactor;
  Id floor = 0;  // the end of the last repetition
  while (floor < program.size() && program[floor].op.role() == Role::Given) ++floor;

  const std::size_t end = program.size() + kLagInReaches * longest;
  for (std::size_t scanned = 0; floor + scanned < end; scanned += kShortestReach / kAnchorsInReach) {
    for (std::size_t reach = kShortestReach; reach <= longest && scanned % (reach / kAnchorsInReach) == 0;
         reach *= kReachFactor) {
      const std::size_t lag = reach == kShortestReach ? 0 : kLagInReaches * reach;
      if (scanned < lag || floor + scanned - lag >= program.size()) continue;
      const auto anchor = static_cast<Id>(floor + scanned - lag);
      const Id period = guesser.period_at(anchor, reach);
      const auto earliest = static_cast<Id>(anchor - std::min<std::size_t>(anchor - floor, kLagInReaches * reach));
      if (const auto repetition = period == 0 ? std::nullopt : prove({anchor, period, earliest})) {
        floor = repetition->end();
        scanned = 0;
        if (program.size() - floor < kFewestPasses) return;
        break;
      }
    }
  }
}

bool is_serial(const Program& program, const std::vector<bool>& patches, const Repetition& repetition) {
  constexpr Id kJudged = 3;
  if (repetition.passes < kFewestPasses) return false;
  const Id period = repetition.period, first = repetition.end() - kJudged * period;
  struct Chain {
    Id waits = 0;           // how often on the way to the value a whole array had to be complete
    bool computes = false;  // something on that way does more than move elements
  };
  std::vector<Chain> chains(std::size_t{kJudged} * period);
  std::array<Id, kJudged> most_waits{};
  for (Id k = 0; k < chains.size(); ++k) {
    const Id id = first + k;
    const Operation& op = program[id].op;
    const bool only_shifts = op.is<prim::Update>() && op.as<prim::Update>().is_shift;
    Chain& chain = chains[k];
    chain.computes = is_materialised(op) || (op.traits().nature >= Nature::Arithmetic && !only_shifts);
    each_read(program, id, [&](Id operand, Access access) {
      if (operand < first) return;
      const Chain& before = chains[operand - first];
      const bool waits = (access != Access::InPlace && before.computes) || (patches[id] && patches[operand]);
      chain.waits = std::max(chain.waits, before.waits + (waits ? 1 : 0));
      chain.computes |= before.computes;
    });
    most_waits[k / period] = std::max(most_waits[k / period], chain.waits);
  }
  return most_waits[2] > most_waits[1];
}

bool is_within_loop(const Program& program, Id id) { return id < program.size() && program[id].op.is<prim::Result>(); }

}  // namespace steep::detail::passes
