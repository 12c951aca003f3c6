// Brings the user's complex numbers into two real arrays, and copies them back out side by side.
#include <steep/detail/complex_value.hpp>
#include <steep/runtime.hpp>

#include "core/ir/shape.hpp"
#include "core/ir/type.hpp"
#include "lib/runtime/host_checks.hpp"
#include "lib/runtime/host_data.hpp"

namespace steep::detail {
namespace {

/// Copies `count` parts. Each lies `step` parts after the last.
void copy_parts(Type part, std::size_t count, const std::byte* from, std::size_t from_step, std::byte* to,
                std::size_t to_step) {
  const auto copy = [&]<class T>(T) {
    for (std::size_t k = 0; k < count; ++k)
      reinterpret_cast<T*>(to)[k * to_step] = reinterpret_cast<const T*>(from)[k * from_step];
  };
  if (part == Type::F32) {
    copy(float{});
  } else {
    copy(double{});
  }
}

/// Copies the start of each of `out.size()` equal stretches.
void read_stretches(const Complex& z, std::span<void* const> out, std::size_t bytes_each, Site site) {
  const Type part = z.re.type();
  const std::size_t size = size_of(part), stretch = z.shape().size() / out.size();
  require_room(out, bytes_each, stretch, 2 * size);
  eval({&z}, site);
  for (std::size_t k = 0; k < 2; ++k) {
    const HostMemory elements = host_elements(k == 0 ? z.re : z.im, site);
    for (std::size_t item = 0; item < out.size() && bytes_each != 0; ++item) {
      copy_parts(part, bytes_each / (2 * size), static_cast<const std::byte*>(elements.get()) + item * stretch * size,
                 1, static_cast<std::byte*>(out[item]) + k * size, 2);
    }
  }
}

}  // namespace

Complex copy_items(ComplexType type, const Shape& shape, std::span<const void* const> items) {
  if (shape.size() == 0) return {copy_items(type.part, shape, items), copy_items(type.part, shape, items)};
  const std::size_t size = size_of(type.part), each = shape.size() / items.size();
  require_data(items);
  const auto part = [&](std::size_t k) {
    const HostMemory memory = allocate_host(shape.size() * size);
    for (std::size_t item = 0; item < items.size(); ++item) {
      copy_parts(type.part, each, static_cast<const std::byte*>(items[item]) + k * size, 2,
                 static_cast<std::byte*>(memory.get()) + item * each * size, 1);
    }
    return adopt_elements(type.part, shape, memory, shape.size());
  };
  return {part(0), part(1)};
}

Complex copy_elements(ComplexType type, const Shape& shape, const void* elements, std::size_t count) {
  require_count(shape, count);
  return copy_items(type, shape, {&elements, 1});
}

Complex adopt_elements(ComplexType type, const Shape& shape, const std::shared_ptr<void>& elements, std::size_t count) {
  return copy_elements(type, shape, elements.get(), count);
}

void read_prefix(const Complex& z, void* out, std::size_t bytes, Site site) {
  read_stretches(z, {&out, 1}, bytes, site);
}

void read_items(const Complex& z, const std::vector<void*>& out, std::size_t bytes_each, Site site) {
  require_items(z.shape(), out.size());
  if (!out.empty()) read_stretches(z, out, bytes_each, site);
}

void read_exactly(const char* operation, const Complex& z, void* out, std::size_t count, Site site) {
  require_exactly(operation, z.shape(), count);
  read_prefix(z, out, count * 2 * size_of(z.re.type()), site);
}

}  // namespace steep::detail
