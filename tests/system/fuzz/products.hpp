// Random matrix products that are large enough for tiles, with work before and after them that may fuse.
#pragma once

#include <cstdint>
#include <steep/steep.hpp>
#include <string>

namespace steep::fuzz {

/// Records one, and describes it in `listing`. All its results are joined in a vector, and no bit is lost in that.
Arrayf64 random_product(std::uint64_t seed, std::string& listing);

}  // namespace steep::fuzz
