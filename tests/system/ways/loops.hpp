// Loops whose elements cannot run them alone.
#pragma once

#include <functional>
#include <map>
#include <steep/range.hpp>
#include <steep/steep.hpp>
#include <string>

namespace steep::test {

/// Each takes a number of independent elements, or of elements if it has no such axis.
using LoopProgram = std::function<Arrayf32(std::size_t count)>;

Arrayf32 rates_by_path(std::size_t paths, int steps, bool on_host);
/// The mean over all paths at each date.
Arrayf32 expected_exposure(std::size_t paths, int dates, bool on_host);
Arrayf32 basket(std::size_t paths);
/// Solves a tridiagonal system along an axis of each of `count` lines.
Arrayf32 thomas(std::size_t count, std::size_t length, Axis);
Arrayf32 wave(std::size_t width, int steps);
Arrayf32 power_iteration(std::size_t size);

const std::map<std::string, LoopProgram>& loop_programs();

}  // namespace steep::test
