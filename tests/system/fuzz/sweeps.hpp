// A random loop in which some axes are likely to be independent.
#pragma once

#include <cstdint>
#include <steep/steep.hpp>
#include <string>

#include "call.hpp"

namespace steep::fuzz {

/// Makes the same choices for a seed in each call. Gives all of the state as a vector, and writes what it did.
Arrayf32 random_sweeps(std::uint64_t seed, int most_statements, std::string& listing);
/// The same in f64, as the function of a derivative.
Arrayf64 random_sweeps(std::uint64_t seed, int most_statements, const Call&, std::string& listing);

}  // namespace steep::fuzz
