// Finds the arrays of a loop's state list, wherever its body has moved them.
#include "lib/language/loop_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <steep/error.hpp>
#include <utility>

namespace steep::detail {
namespace {

// A Loop counts its carries in 16 bits, and the mask of a test is one of them.
constexpr std::size_t kMostStateArrays = UINT16_MAX - 1;

bool is_vector(const StateEntry& entry) { return entry.resize != nullptr; }

}  // namespace

LoopVariables::LoopVariables(std::string_view loop, LoopState entries) : loop_(loop), entries_(entries) {
  list_addresses();
  if (size() > kMostStateArrays) {
    throw ArgumentError(fmt::format("{}: its state has {} arrays, which is more than the {} that a loop may have", loop,
                                    size(), kMostStateArrays));
  }
  std::vector<Value*> sorted = addresses_;
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end())
    throw ArgumentError(fmt::format("{}: an array is in the state list twice", loop));
}

void LoopVariables::find_again() {
  for (const StateEntry& entry : entries_) {
    if (!is_vector(entry) || entry.size(entry.owner) == entry.count) continue;
    throw ArgumentError(
        fmt::format("{}: the body changes the size of a vector in the state list from {} to {}; each pass must keep it",
                    loop_, entry.count, entry.size(entry.owner)));
  }
  list_addresses();
}

void LoopVariables::list_addresses() {
  addresses_.clear();
  for (const StateEntry& entry : entries_) {
    for (std::size_t k = 0; k < entry.count * entry.parts; ++k) addresses_.push_back(entry.at(entry.owner, k));
  }
}

LoopVariables::Undo::Undo(LoopVariables& variables) : variables_(variables) {
  for (const StateEntry& entry : variables.entries_) {
    if (!is_vector(entry)) continue;
    for (std::size_t k = 0; k < entry.count * entry.parts; ++k) before_.push_back(*entry.at(entry.owner, k));
  }
}

LoopVariables::Undo::~Undo() {
  if (is_kept_) return;
  auto before = before_.begin();
  for (const StateEntry& entry : variables_.entries_) {
    if (!is_vector(entry)) continue;
    entry.resize(entry.owner, entry.count);
    for (std::size_t k = 0; k < entry.count * entry.parts; ++k) *entry.at(entry.owner, k) = std::move(*before++);
  }
  variables_.list_addresses();
}

}  // namespace steep::detail
