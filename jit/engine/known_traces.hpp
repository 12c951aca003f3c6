// Remembers how traces were prepared and cut. A loop that reads a number in each pass then plans its step once.
#pragma once

#include <optional>

#include "core/support/lru_cache.hpp"
#include "jit/engine/plans.hpp"
#include "jit/plan/split.hpp"

namespace steep::detail::jit {

/// The pieces of a trace, each with its plan.
struct Sequence {
  Pieces pieces;
  std::vector<std::shared_ptr<BuiltPlan>> plans;
};

class KnownTraces {
 public:
  /// Whether a trace is short enough to keep, and has no numbers that could change its pieces.
  static bool can_keep(const Program&);

  /// The sequence for an earlier trace with the same Program, bound to this one's numbers and sizes.
  std::optional<Sequence> find(const Trace&, const Target&);
  /// `sequence` is for a trace in which nothing was rolled.
  void add(const Trace&, const Sequence&);
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    Sequence sequence;
    /// For the bindings of the prepared trace, their positions in those of the original.
    std::vector<std::pair<Id, Id>> numbers;
    std::vector<std::size_t> shapes;
  };
  LruCache<Program, Entry, ProgramHash> entries_{64};
};

}  // namespace steep::detail::jit
