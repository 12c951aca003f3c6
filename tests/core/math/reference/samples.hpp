// Arguments that try a real function: special values, hard cases, and random numbers of every size.
#pragma once

#include <cstdint>
#include <vector>

#include "catalogue.hpp"

namespace steep::test {

/// The special values and the known hard cases, which include results that must be exact.
template <class T>
std::vector<Arguments> hard_cases(Operands);

/// Neighbours in the list differ widely, so the lanes of a vector take different paths.
template <class T>
std::vector<Arguments> random_cases(Operands, std::size_t count, std::uint64_t seed);

}  // namespace steep::test
