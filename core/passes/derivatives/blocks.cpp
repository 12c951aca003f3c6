// All work that is by path moves into a loop over the blocks, which keeps only what leaves the paths:
//
//     %2 = loop %x %tape                   %3 = loop %rows, for each block
//     %5 = loop %bar %tape       ->               both loops for the block, and then rows(block) = sum(%5)
//     %6 = sum %5                          %5 = sum %rows, as a plain tree
//
// A block is a whole subtree of the order in core/ir/order.hpp, so the sum keeps its bits. If the paths need such a
// sum, as those of (mean - target)^2 do on the way back, a second loop over the blocks computes them again.
#include "core/passes/derivatives/blocks.hpp"

#include <algorithm>
#include <bit>

#include "core/passes/derivatives/block_copy.hpp"
#include "core/passes/fission.hpp"

namespace steep::detail::passes {
namespace {

// So many paths keep the largest GPUs busy. If their state is small, they get checkpoints rather than smaller blocks.
constexpr std::size_t kBusyPaths = std::size_t{1} << 17, kStatesInBlock = 32;
// Each round computes the paths again.
constexpr Id kMostRounds = 4;

/// What is computed in which round of the blocks.
struct Rounds {
  Rounds(const Trace& pullback, std::size_t paths)
      : trace(with_joins_apart(pullback, paths)), shares(find_shares(trace, paths)) {
    const Program& program = trace.program;
    round.resize(program.size());
    leaves.resize(program.size());
    for (Id id = 0; id < program.size(); ++id) {
      leaves[id] = joins_paths(shares[id]);
      for (const Id operand : program.operands(id)) {
        const bool is_needed_whole = shares[id] == Share::Whole && is_computed_by_path(operand);
        leaves[operand] = leaves[operand] || is_needed_whole;
        round[id] = std::max(round[id], round[operand] + (is_needed_whole || joins_paths(shares[operand]) ? 1 : 0));
      }
    }
    for (const Id output : program.outputs) leaves[output] = leaves[output] || is_computed_by_path(output);
    for (Id id = 0; id < program.size(); ++id) count = std::max(count, leaves[id] ? round[id] + 1 : 0);
  }

  bool is_generated(Id id) const {
    const Nature nature = trace.program[id].op.traits().nature;
    return nature == Nature::Position || nature == Nature::Draw;
  }
  bool is_computed_by_path(Id id) const { return shares[id] == Share::ByPath && !is_generated(id); }

  Trace trace;
  std::vector<Share> shares;
  std::vector<Id> round;
  std::vector<bool> leaves;  ///< the blocks put it together
  Id count = 0;
};

class BlockWriter {
 public:
  BlockWriter(const Rounds& rounds, const Blocks& blocks)
      : rounds_(rounds), trace_(rounds.trace), blocks_(blocks), whole_(trace_, out_) {}

  Trace write() {
    for (Id round = 0; round <= rounds_.count; ++round) {
      std::vector<Id> leaving;
      for (Id id = 0; id < trace_.program.size(); ++id) {
        if (rounds_.round[id] != round) continue;
        if (rounds_.leaves[id]) {
          leaving.push_back(id);
        } else if (rounds_.shares[id] == Share::Whole || rounds_.is_generated(id)) {
          whole_.copy(id);
        }
      }
      if (!leaving.empty()) write_round(leaving);
    }
    return applied(prune, whole_.finish());
  }

 private:
  Reducer reducer_of(Id id) const { return joining_operation(trace_, id).as<prim::Reduce>().reducer; }

  void write_round(std::span<const Id> leaving) {
    const std::size_t full = blocks_.paths / blocks_.each, rest = blocks_.paths % blocks_.each;
    LoopBuilder loop(out_, out_.constant(Type::I64, full));
    std::vector<Id> so_far;
    for (const Id id : leaving) so_far.push_back(loop.carry(before_any_block(id)));
    const Id number = loop.body.add({prim::Counter{}, Type::I64}, {});
    const auto captured = [&](Id id) { return loop.capture(whole_[id]); };
    const std::vector<Id> next = write_block(loop.body, leaving, so_far, number, blocks_.each, captured);
    for (std::size_t k = 0; k < next.size(); ++k) loop.set_next(so_far[k], next[k]);
    so_far = loop.finish();

    if (rest > 0)
      so_far =
          write_block(out_, leaving, so_far, out_.constant(Type::I64, full), rest, [&](Id id) { return whole_[id]; });
    for (std::size_t k = 0; k < leaving.size(); ++k) {
      const Id id = leaving[k];
      whole_[id] = rounds_.shares[id] == Share::Reduced ? joined_as_tree(out_, reducer_of(id), so_far[k]) : so_far[k];
    }
  }

  Id before_any_block(Id id) {
    const Type type = trace_.type(id);
    if (rounds_.shares[id] == Share::ByPath) return out_.add({prim::Blank{}, type}, trace_.shape(id));
    if (rounds_.shares[id] == Share::Added) return out_.constant(type, 0, trace_.shape(id));
    const std::size_t width = padded_for_tree(divide_up(blocks_.paths, blocks_.each));
    return out_.constant(prim::identity_of(reducer_of(id), type), with_extent(trace_.shape(id), Axis::X, width));
  }

  /// Gives what leaves the paths, with one more block in it. `outside` gives a whole value, as `out` can read it.
  std::vector<Id> write_block(TraceBuilder& out, std::span<const Id> leaving, std::vector<Id> so_far, Id number,
                              std::size_t count, const std::function<Id(Id)>& outside) const {
    const Program& program = trace_.program;
    std::vector<bool> is_needed(program.size()), is_own(program.size());
    for (const Id id : leaving) is_needed[id] = is_own[id] = true;
    for (Id id = program.size(); id-- > 0;) {
      is_own[id] = is_own[id] || rounds_.shares[id] == Share::ByPath;
      if (!is_needed[id] || !is_own[id]) continue;
      for (const Id operand : program.operands(id)) is_needed[operand] = true;
    }

    const Block block{blocks_.paths, count, out.call(fn::multiply, {number, out.constant(Type::I64, blocks_.each)})};
    Rewriter values(trace_, out);
    for (Id id = 0; id < program.size(); ++id) {
      if (!is_needed[id] || values[id] != kNone) continue;
      if (is_own[id]) {
        write_for_block(values, rounds_.shares, id, block);
      } else {
        // The rules of primitives must see a number where it is used.
        values[id] =
            program[id].op.is<prim::Constant>() || program[id].op.is<prim::Blank>() ? values.copy(id) : outside(id);
      }
    }
    for (std::size_t k = 0; k < leaving.size(); ++k) {
      const Id own = values[leaving[k]];
      const Share share = rounds_.shares[leaving[k]];
      const Shape all = out.shape(so_far[k]);
      const Operation update(prim::Update::of(Combine::Replace, only(Axis::X), out.shape(own), all), out.type(own));
      so_far[k] = share == Share::Added
                      ? out.call(fn::add, {so_far[k], own})
                      : out.add(update, all, {so_far[k], own, share == Share::Reduced ? number : block.first});
    }
    return so_far;
  }

  const Rounds& rounds_;
  const Trace& trace_;
  const Blocks& blocks_;
  TraceBuilder out_;
  Rewriter whole_;
};

/// What would be in memory for all paths at once all the same.
std::size_t bytes_left_whole(const Rounds& rounds, std::size_t paths) {
  std::size_t bytes = 0;
  for (Id id = 0; id < rounds.shares.size(); ++id) {
    const bool stays_whole = rounds.shares[id] == Share::Whole && rounds.trace.shape(id).width == paths &&
                             rounds.trace.program[id].op.role() != Role::Given && !rounds.is_generated(id);
    if (stays_whole || rounds.leaves[id]) bytes += rounds.trace.bytes(id);
  }
  return bytes;
}

}  // namespace

std::optional<Blocks> choose_blocks(const Trace& pullback, const Kept& kept, Budget budget) {
  const std::size_t paths = kept.width, at_hand = std::min(budget.bytes, kBlockBytes);
  if (kept.bytes <= at_hand || paths <= order::kChunk) return {};
  const Rounds rounds(pullback, paths);
  if (rounds.count > kMostRounds || bytes_left_whole(rounds, paths) > kept.bytes / 4) return {};

  // Blocks that are added up change the bits, and so must not follow the memory at hand.
  const std::size_t room = std::ranges::count(rounds.shares, Share::Added) > 0 ? kBlockBytes : at_hand;
  const std::size_t taped_whole = room / divide_up(kept.bytes, paths);
  const std::size_t with_checkpoints = room / divide_up(kStatesInBlock * kept.state_bytes + 1, paths);
  const std::size_t each =
      std::bit_floor(std::max({taped_whole, std::min(with_checkpoints, kBusyPaths), order::kChunk}));
  if (each >= paths) return {};
  const auto for_all = [&](std::size_t bytes) { return std::min(bytes / each, SIZE_MAX / paths) * paths; };
  return Blocks{paths, each, {for_all(at_hand), for_all(budget.largest_array)}};
}

Trace in_blocks(const Trace& pullback, const Blocks& blocks) {
  const Rounds rounds(pullback, blocks.paths);
  return BlockWriter(rounds, blocks).write();
}

}  // namespace steep::detail::passes
