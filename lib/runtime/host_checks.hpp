// Checks the pointers and sizes with which a user makes or reads an array. Each throws ShapeError or ArgumentError.
#pragma once

#include <span>
#include <steep/shape.hpp>

namespace steep::detail {

/// So many elements are given for an array.
void require_count(const Shape&, std::size_t count);
/// Each points to some elements.
void require_data(std::span<const void* const> items);
/// Each pointer takes the start of a stretch of `elements`.
void require_room(std::span<void* const> out, std::size_t bytes_each, std::size_t elements, std::size_t element_size);
/// There is a pointer for each batch item.
void require_items(const Shape&, std::size_t pointers);
void require_exactly(const char* operation, const Shape&, std::size_t count);

}  // namespace steep::detail
