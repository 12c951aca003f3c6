// Data counts as packed if its rows, or all its elements, divide into threes and not into fours.
#include "lib/inline/padding.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <mutex>
#include <set>
#include <string>

#include "core/support/locks.hpp"
#include "core/support/log.hpp"

namespace steep::detail {
namespace {

bool holds_only_triples(std::size_t elements) { return elements % 3 == 0 && elements % 4 != 0; }

bool is_first_warning(const std::string& subject) {
  const std::lock_guard lock(mutex_of(Shared::Settings));
  // Never destroyed, because a static object's destructor may call a kernel.
  static auto& warned = *new std::set<std::string>;
  return warned.insert(subject).second;
}

}  // namespace

void warn_if_unpadded(std::string_view kernel, const Parameter& parameter, const Shape& shape) {
  if (parameter.lanes != 3 || shape.size() == 0) return;
  if (!holds_only_triples(shape.width) && !holds_only_triples(shape.size())) return;
  const std::string subject = fmt::format("kernel {}: the parameter '{}'", kernel, parameter.describe());
  if (!is_first_warning(subject)) return;
  warn(
      fmt::format("{0} steps by 4 elements for each {1}3, but was given {2} elements with a width of {3}. Pad each "
                  "vector to 4, or take a {1}* and use vload3 and vstore3",
                  subject, parameter.scalar->name, shape.size(), shape.width));
}

}  // namespace steep::detail
