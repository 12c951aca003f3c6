// The memory and the launches of a kernel of several stages. After an exception, each call goes on where it was.
#pragma once

#include "jit/engine/workspace.hpp"

namespace steep::detail::jit {

class MergedRun {
 public:
  MergedRun(Workspace&, const Merged&, const Trace&, std::size_t largest_group);

  /// `arrays` has the buffer of each instruction. The slot of `mailed` stays null.
  void allocate(std::span<const BufferPtr> arrays, Id mailed);
  /// For a loop with a test, this waits for the launch before.
  bool has_next_launch();
  /// That of the next launch, and then those of its phases.
  std::span<const Geometry> geometries() const { return geometries_; }
  void note_launch() { has_launched_ = true; }
  void give_results(std::span<BufferPtr> arrays);

  const BufferPtr& slot(Id number) const { return slots_[number]; }
  const BufferPtr& partials() const { return partials_; }
  const BufferPtr& progress() const { return progress_; }

 private:
  void lay_out_work_items(std::size_t largest_group);
  void lay_out_phases(const Trace& stages, std::size_t largest_group);
  std::size_t bytes_of(const Slot&) const;
  void rotate(std::size_t passes);

  Workspace& workspace_;
  const Merged& merged_;
  const Trace& trace_;
  std::vector<Geometry> geometries_;
  std::vector<BufferPtr> slots_;
  BufferPtr partials_, progress_;
  std::size_t partial_bytes_ = 0;
  std::size_t passes_ = 1, passes_in_launch_ = 1;
  bool has_test_ = false, has_launched_ = false;
};

}  // namespace steep::detail::jit
