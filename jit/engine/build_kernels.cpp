// PoCL compiles one kernel at a time in a process, whichever thread asks, so its programs stay whole.
#include "jit/engine/build_kernels.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <steep/error.hpp>

#include "core/support/interruption.hpp"
#include "core/support/parallel.hpp"
#include "jit/emit/plan.hpp"
#include "jit/source/user_functions.hpp"

namespace steep::detail::jit {
namespace {

std::shared_ptr<Module> build_part(Device& device, const std::string& source, bool is_further_part) {
  try {
    return device.build({.source = source, .is_further_part = is_further_part});
  } catch (const BuildError& error) {
    throw BuildError(faults_in_user_functions(error.what(), source) + error.what());
  }
}

}  // namespace

std::vector<std::size_t> parts_of_program(std::span<const std::string> kernels) {
  // Each part has the fixed cost of a build, and its own copy of the helpers. On an H200's host, four parts save up to
  // a third of a first run, and eight no more.
  constexpr std::size_t kLeastLength = std::size_t{8} << 10, kMostParts = 4;
  std::size_t total = 0;
  for (const std::string& text : kernels) total += text.size();
  std::vector<std::size_t> lengths(std::clamp<std::size_t>(total / kLeastLength, 1, kMostParts));
  std::vector<std::size_t> longest_first(kernels.size()), parts(kernels.size());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::stable_sort(longest_first, std::greater(), [&](std::size_t k) { return kernels[k].size(); });
  for (const std::size_t k : longest_first) {
    const auto shortest = std::ranges::min_element(lengths);
    *shortest += kernels[k].size();
    parts[k] = static_cast<std::size_t>(shortest - lengths.begin());
  }
  return parts;
}

std::vector<BuiltKernel> build_kernels(Device& device, std::span<const std::string> kernels, const Dialect& dialect) {
  const std::vector<std::size_t> parts =
      device.facts().nvidia_capability != 0 ? parts_of_program(kernels) : std::vector<std::size_t>(kernels.size());
  const Interruptions* const own = UseInterruptions::current();
  const Interruptions for_others{.reach = own != nullptr ? own->reach : Reach::Compiler, .is_background = true};
  std::vector<BuiltKernel> built(kernels.size());
  in_parallel(std::ranges::max(parts) + 1, [&](std::size_t part) {
    std::optional<UseInterruptions> other_thread;
    if (part > 0) other_thread.emplace(for_others);
    std::vector<std::string> texts;
    for (std::size_t k = 0; k < kernels.size(); ++k) {
      if (parts[k] == part) texts.push_back(kernels[k]);
    }
    const std::shared_ptr<Module> module = build_part(device, source_of(texts, dialect), part > 0);
    for (std::size_t k = 0, number = 0; k < kernels.size(); ++k) {
      if (parts[k] == part) built[k] = {module, &module->kernel(kernel_name(number++))};
    }
  });
  return built;
}

}  // namespace steep::detail::jit
