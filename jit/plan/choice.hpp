// What the choosers of jit/plan/ways.hpp share.
#pragma once

#include <fmt/format.h>

#include "core/ir/loops.hpp"
#include "jit/plan/split.hpp"
#include "jit/plan/ways.hpp"

namespace steep::detail::jit {

// Compilers take more than linear time for one function.
inline constexpr std::size_t kMostMergedStages = 32;
inline constexpr unsigned kLargestMergedBody = 4 * kPieceWeight;
// The frame needs some arguments too.
inline constexpr std::size_t kMostMergedArrays = kMostBufferArguments - 4;

/// The question: a trace's stages, its sizes and the device.
struct Choice {
  bool allows(LoopWay way) const { return target.loops.way.value_or(way) == way; }
  bool is_forced() const { return target.loops.way.has_value(); }

  /// Adds to the reasons for a loop's way.
  template <class... Arguments>
  std::nullopt_t say(Id loop, fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (reasons == nullptr) return std::nullopt;
    std::string& text = (*reasons)[loop];
    text += (text.empty() ? "" : ", and ") + fmt::format(format, std::forward<Arguments>(arguments)...);
    return std::nullopt;
  }

  const Survey& survey;
  const Trace& trace;
  const Target& target;
  Reasons* reasons;
};

// Each of these two takes the stage of a replayed loop. The first may add stages from `earliest` on.
std::optional<Merge> merge_in_work_item(const Choice&, Id stage, Id earliest);
std::optional<Merge> merge_in_one_launch(const Choice&, Id stage);
/// Adds the runs of small stages from `begin` up to `end`.
void merge_small_stages(const Choice&, Id begin, Id end, Merges&);

bool has_long_scan(const Nest&, const Trace&, Id stage);

/// Whatever its sizes.
bool can_run_in_one_launch(const Nest& body, const LoopView&);

}  // namespace steep::detail::jit
