// Groups a Program's stored values into stages, each of which is one fused kernel or one library call.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/ir/primitives.hpp"

namespace steep::detail::jit {

/// A map over one shape, with any number of stores and accumulators.
struct Stage {
  Id domain = kNone;            ///< an instruction with the shape that the kernel walks
  std::vector<Id> stores;       ///< written for each element of the domain
  std::vector<Id> reductions;   ///< over the same axes, to the same shape
  std::vector<Id> epilogue;     ///< written for each element of the reductions' result
  std::vector<Id> streams;      ///< stored values that the body reads at its own position
  std::size_t state_bytes = 0;  ///< of all its reductions, for one lane
  std::set<Id> arrays;          ///< that it reads or writes
  std::set<Id> for_epilogue;    ///< those of them that the epilogue reads
  Id writer = kNone;            ///< a patch, a scatter or a scan of the domain; only a patch may have stores beside it
  Id tiled = kNone;             ///< a matrix product or a Fourier transform. The stores are it, or come from it.
  std::set<Id> elsewhere;       ///< stored values that it reads at other positions too, as by a broadcast
  std::set<Id> moved;           ///< those of them that it reads through a view
  bool has_loop = false;        ///< in the work item
  bool shifts = false;          ///< it reads the neighbours of its elements, as a stencil does
  bool continues_rows = false;  ///< it needs only its own row of the stage before, and so may share its kernel
  Id whole = kNone;             ///< instead of all that: a primitive of the library, a replayed loop or a Blank

  bool scans(const Program& program) const { return writer != kNone && program[writer].op.is<prim::Scan>(); }
  /// Whether its writer is a patch or a scatter, which changes the array that is its first operand.
  bool changes_base(const Program& program) const { return writer != kNone && !scans(program); }
};

struct Fusion {
  std::vector<Stage> stages;
  std::vector<Id> stage_of;  ///< kNone for a value that is not stored, and for an Input

  /// Whether a stage finds a value in memory, rather than computing it. What lies in a loop's body is computed.
  bool loads(const Program& program, Id stage, Id id) const {
    return id < stage_of.size() &&
           (program[id].op.role() == Role::Given || (stage_of[id] != kNone && stage_of[id] != stage));
  }
};

/// With kMostScalarArguments, this fits the 1,024 bytes of arguments that every device takes.
inline constexpr std::size_t kMostBufferArguments = 56;
inline constexpr std::size_t kMostScalarArguments = 56;

/// One work-group gets through this many elements of a light map in about the time that the host needs for a launch.
inline constexpr std::size_t kLongestTail = 16384;

/// For the body of a loop whose passes are all in one kernel.
struct FusionOptions {
  bool shares_kernel = false;
  /// It runs in a work item that has one position along these axes, and arrays of its own.
  std::optional<AxisSet> independent = {};
  Id test = kNone;  ///< the stages up to its own hold only what it needs
};

/// Nothing if one value needs more arrays than a kernel can take. Smaller pieces then do.
std::optional<Fusion> fuse(const Program&, const FusionOptions& = {});

/// The same stages in another order, which lists their old numbers.
Fusion reordered(Fusion, std::span<const Id> order);

}  // namespace steep::detail::jit
