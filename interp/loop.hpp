// Runs an outermost loop, and those inside it, for one chunk of elements at a time.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/ir/loops.hpp"
#include "interp/positions.hpp"

namespace steep::detail::interp {

class LoopRun {
 public:
  /// How it reads values from before the loop.
  struct Outside {
    std::function<Source(Id)> whole;
    /// Operand k of an instruction, broadcast to the shape. It is valid until the next call.
    std::function<const void*(Id reader, std::size_t k, Range)> chunk;
  };

  /// It computes every result of the loop that has the shape of `exit`. Each value inside is broadcast to that shape.
  LoopRun(const Trace&, const Loops&, Id exit, std::size_t capacity, Outside);
  /// Runs the loop, unless it has just run for these elements.
  void result(Id exit, Range, void* out);

 private:
  void mark_needed(Id exit);
  void run_loop(Id loop);
  /// False if it is a While that no element passes.
  bool run_step(Id);
  void* at(Id id) { return chunks_.at(id).data(); }
  void copy(void* to, const void* from, Id like) const;

  const Trace& trace_;
  const Program& program_;
  const Loops& loops_;
  Id loop_;
  Shape shape_;
  Outside outside_;
  std::map<Id, std::vector<std::uint64_t>> chunks_;  // of each value that is needed
  Range range_{};
};

}  // namespace steep::detail::interp
