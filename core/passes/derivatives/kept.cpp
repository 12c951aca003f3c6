// Sizes are written in powers of 1,000, with three digits.
#include "core/passes/derivatives/kept.hpp"

#include <fmt/format.h>

#include <string_view>

namespace steep::detail::passes {

std::string size_in_words(std::size_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const std::string_view unit : {"bytes", "kB", "MB", "GB"}) {
    if (size < 999.5) return fmt::format("{:.3g} {}", size, unit);
    size /= 1000;
  }
  return fmt::format("{:.3g} TB", size);
}

}  // namespace steep::detail::passes
