// Copies stretches of a trace into pieces, and works out which arrays must pass between them.
#pragma once

#include <span>
#include <unordered_map>

#include "core/ir/materialise.hpp"
#include "jit/plan/split.hpp"

namespace steep::detail::jit {

class Extractor {
 public:
  /// `repeated` is true for each instruction within a host loop.
  Extractor(const Trace&, const SplitOptions&, const std::vector<Id>& last_use, std::vector<bool> repeated);

  /// Whether a piece computes a value from before it again, rather than taking it as an array.
  bool is_recomputed(Id, Reuse);

  /// The pieces for the stretches of one round, but for those that nothing needs. Later rounds must come first.
  std::vector<Piece> extract(std::span<const Stretch>);
  /// See Pieces.
  std::vector<std::uint32_t> take_readers() { return std::move(readers_); }

 private:
  struct Draft;

  Recipe recipe_of(Id, Reuse, unsigned depth);
  bool is_recomputed(Id, Reuse, unsigned depth);
  std::vector<bool> find_live(const Stretch&) const;
  bool is_needed(const Stretch&, Id offset) const;
  Id bring_invariant(Draft&, Id);
  Id bring_operand(Draft&, Id, Place);
  Id add_input(Draft&, Id, Place);
  Id add_copy(Draft&, Id, Place, std::span<const Id> operands);
  void copy_stretch(Draft&);
  void find_varying_shapes(Draft&) const;
  void finish(Draft&);

  const Trace& trace_;
  const Program& program_;
  const SplitOptions& options_;
  const std::vector<Id>& last_use_;
  std::vector<bool> repeated_;
  std::vector<std::uint32_t> readers_;
  std::unordered_map<std::uint64_t, Recipe> recipes_;  // by Id and Reuse
};

}  // namespace steep::detail::jit
