// Each message names the operation and both sizes.
#include "lib/runtime/host_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>

#include "core/ir/shape.hpp"
#include "core/support/text.hpp"

namespace steep::detail {

void require_count(const Shape& shape, std::size_t count) {
  if (checked(shape).size() == count) return;
  throw ShapeError(
      fmt::format("make: the shape {} has {} elements, but {} were given", to_string(shape), shape.size(), count));
}

void require_data(std::span<const void* const> items) {
  if (std::ranges::count(items, nullptr) != 0) throw ArgumentError("make: the pointer is null");
}

void require_room(std::span<void* const> out, std::size_t bytes_each, std::size_t elements, std::size_t element_size) {
  if (bytes_each > elements * element_size || bytes_each % element_size != 0) {
    throw ShapeError(fmt::format("read: {} bytes were asked for, but {} has {} elements of {} bytes",
                                 as_written(bytes_each), out.size() == 1 ? "the array" : "each batch item", elements,
                                 element_size));
  }
  if (bytes_each != 0 && std::ranges::count(out, nullptr) != 0) throw ArgumentError("read: the pointer is null");
}

void require_items(const Shape& shape, std::size_t pointers) {
  if (pointers == shape.batch) return;
  throw ShapeError(
      fmt::format("read: {} pointers were given, but the array has {} batch items", pointers, shape.batch));
}

void require_exactly(const char* operation, const Shape& shape, std::size_t count) {
  if (shape.size() == count) return;
  throw ShapeError(fmt::format("{}: the array has the shape {}, but this reads exactly {} element{}", operation,
                               to_string(shape), as_written(count), count == 1 ? "" : "s"));
}

}  // namespace steep::detail
