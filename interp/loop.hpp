// Runs a loop by element, and those inside it, for one chunk of elements at a time.
#pragma once

#include <memory>
#include <vector>

#include "core/ir/loops.hpp"
#include "interp/elements.hpp"

namespace steep::detail::interp {

class LoopRun {
 public:
  /// Where a value is. It has its chunk if it is needed in place, and is whole if it is needed elsewhere.
  struct Location {
    const void* chunk = nullptr;
    const void* whole = nullptr;
  };

  /// Every value in the body is broadcast to `shape`. The body may view only arrays from before the loop.
  LoopRun(const Trace&, Id loop, std::span<const Id> results, const Shape& shape, std::size_t capacity);

  /// Takes a Location for each of the loop's operands.
  void run(std::span<const Location> operands, Range);
  /// The chunk of a carry, after the run.
  const void* result(std::size_t index) const { return carries_[index].now.data(); }

  /// Of the loop's operands.
  const std::vector<Need> needs;

 private:
  using Memory = std::vector<std::uint64_t>;
  struct Carry {
    Memory now, next;  ///< empty if it is not needed
    Id parameter = kNone;
  };
  struct Step {
    Id id;
    std::unique_ptr<LoopRun> inner = nullptr;
  };

  void plan_step(Id, const std::vector<Need>& inside, std::size_t capacity);
  void start(std::span<const Location> operands);
  /// False if the loop's test ends it.
  bool run_pass(std::int64_t pass);
  void run_step(const Step&);
  void run_inner_loop(const Step&);
  std::size_t chunk_bytes(Id id) const { return range_.count * size_of(body_.type(id)); }

  Trace body_;
  prim::Loop loop_;
  Shape shape_;
  Range range_{};
  std::vector<Carry> carries_;
  std::vector<Step> fixed_steps_, steps_;  // run once, and in each pass
  std::size_t steps_before_test_ = 0;
  std::vector<Memory> memory_;  // for each instruction of the body
  std::vector<Location> locations_;
  std::vector<const void*> operands_;
};

}  // namespace steep::detail::interp
