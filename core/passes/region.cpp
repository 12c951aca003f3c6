// Strided copies between a region and its packed form.
#include "core/passes/region.hpp"

#include <algorithm>
#include <cstring>

namespace steep::detail {
namespace {

/// Calls `copy(place in memory, place in the packed array, bytes)` for each stretch.
template <class Copy>
void each_stretch(const Region& region, Copy copy) {
  const std::size_t element = size_of(region.type), run = region.strides[0] == 1 ? region.shape.width : 1;
  const auto [along_x, along_y, along_z, along_batch] = region.strides;
  std::size_t packed = 0;
  for (std::size_t item = 0; item < region.shape.batch; ++item) {
    for (std::size_t z = 0; z < region.shape.depth; ++z) {
      for (std::size_t y = 0; y < region.shape.height; ++y) {
        const std::size_t row = region.offset + item * along_batch + z * along_z + y * along_y;
        for (std::size_t x = 0; x < region.shape.width; x += run, packed += run)
          copy((row + x * along_x) * element, packed * element, run * element);
      }
    }
  }
}

}  // namespace

Region::Region(Id array_id, Type element_type, const Shape& array_shape, const Box& part)
    : array(array_id), type(element_type), shape(part.shape), offset(part.offset_in(array_shape)) {
  for (const Axis axis : kAxes) strides[ordinal(axis)] = stride_of(array_shape, axis);
}

bool Region::is_contiguous() const {
  return std::ranges::all_of(
      kAxes, [&](Axis axis) { return shape[axis] == 1 || strides[ordinal(axis)] == stride_of(shape, axis); });
}

void Region::pack(const void* memory, void* packed) const {
  each_stretch(*this, [&](std::size_t from, std::size_t to, std::size_t count) {
    std::memcpy(static_cast<std::byte*>(packed) + to, static_cast<const std::byte*>(memory) + from, count);
  });
}

void Region::unpack(const void* packed, void* memory) const {
  each_stretch(*this, [&](std::size_t to, std::size_t from, std::size_t count) {
    std::memcpy(static_cast<std::byte*>(memory) + to, static_cast<const std::byte*>(packed) + from, count);
  });
}

}  // namespace steep::detail
