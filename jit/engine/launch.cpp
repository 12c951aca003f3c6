// Lays out numbers of 4 and 8 bytes as OpenCL C does: each at a multiple of its size.
#include "jit/engine/launch.hpp"

namespace steep::detail::jit {
namespace {

void align_to_8_bytes(std::vector<std::uint32_t>& words) {
  if (words.size() % 2 != 0) words.push_back(0);
}

}  // namespace

void Launch::start(Kernel& kernel, const Grid& grid) {
  kernel_ = &kernel;
  grid_ = grid;
  arguments_.clear();
  numbers_.clear();
}

void Launch::pass(const KernelArgument& argument) {
  const std::uint64_t* const number = argument.number();
  if (number == nullptr) return arguments_.push_back(argument);
  const bool is_wide = argument.size() == sizeof(std::uint64_t);
  if (is_wide) align_to_8_bytes(numbers_);
  numbers_.push_back(static_cast<std::uint32_t>(*number));
  if (is_wide) numbers_.push_back(static_cast<std::uint32_t>(*number >> 32));
}

void Launch::finish() {
  if (numbers_.empty()) return;
  align_to_8_bytes(numbers_);
  arguments_.emplace_back(numbers_.data(), numbers_.size() * sizeof(std::uint32_t));
}

}  // namespace steep::detail::jit
