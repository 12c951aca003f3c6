// Everything that can be decided from a Program and its ways: its steps and their source. It needs no device.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/ir/program.hpp"
#include "jit/emit/arguments.hpp"
#include "jit/emit/geometry.hpp"
#include "jit/emit/merged.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {

struct KernelPlan {
  std::size_t number = 0;  ///< in the plan's list
  Arguments arguments;
};

struct Step {
  /// If set, its kernel does the work of some later steps too, which are empty. It has their results and last reads.
  std::optional<Merged> merged;
  bool is_empty = false;
  /// A primitive of the library, a replayed loop or a Blank. If none, the fields up to `results` apply.
  Id whole = kNone;
  Id writer = kNone;  ///< a patch, a scatter or a scan
  Id domain = kNone;
  Workload work;
  KernelPlan kernel;
  std::optional<KernelPlan> finish;  ///< joins the segments of a reduction or a product, or scans the totals of a scan
  std::size_t segment_bytes = 0;
  StageCost cost;
  /// Steps that take the same rows in turn share their kernel: its place among them, and their number.
  Id part = 0, parts = 1;
  Id carrier = kNone;  ///< the step after it in a loop, if that one's kernel can take it along as a rider
  /// Results that may have the memory of an operand which is needed no more, each with that operand.
  std::vector<std::pair<Id, Id>> overwrites;
  bool must_copy = false;  ///< its values or positions are the very array that it writes to
  std::vector<Id> results;
  std::vector<Id> last_reads;  ///< temporaries that no later step needs
};

struct Plan {
  std::vector<Step> steps;
  std::vector<std::string> kernels;  ///< the text of each, with a place for its name
  Dialect dialect;

  std::string source() const;
};

std::string kernel_name(std::size_t number);
/// Some kernels of any plans as one OpenCL program, because each build has a high fixed cost. They are named by their
/// positions.
std::string source_of(std::span<const std::string> kernels, const Dialect&);

Plan make_plan(const Survey&, Ways, const Target&);

}  // namespace steep::detail::jit
