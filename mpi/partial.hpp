// The roots of the aligned subtrees that cover a stretch of a reduction's blocks.
#pragma once

#include <array>
#include <cstdint>

#include "interp/segments.hpp"

namespace steep::detail::mpi {

/// A stretch of fewer blocks than this has at most two subtrees of each size.
inline constexpr std::uint64_t kMostBlocks = std::uint64_t{1} << 24;

/// Plain data. Appending is associative, so MPI may group the processes in any way.
struct PartialReduction {
  Reducer reducer{};
  Type type{};
  bool moves = false;  ///< some process's operand changes with a parameter of a derivative
  std::uint32_t count = 0;
  std::uint32_t first = 0, end = 0;  ///< blocks
  std::array<interp::Subtree, 48> roots{};

  /// Takes the stretch that follows.
  void append(const PartialReduction&);
  void append_block(const interp::Subtree&);
  /// For a stretch from 0.
  Number result() const;

 private:
  void append_subtree(interp::Subtree, std::uint32_t blocks);
};

}  // namespace steep::detail::mpi
