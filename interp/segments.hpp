// Joins the results of a reduction's segments, which ran apart, into the bits that the whole would have given.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <steep/detail/value.hpp>
#include <vector>

#include "core/ir/attributes.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

/// The reducers whose results on a segment make up its state.
std::vector<Reducer> state_reducers(Reducer);

/// The state of a reduction over one subtree, as bytes that can travel.
using Subtree = std::array<std::uint64_t, 3>;
/// From the results of the first and the last of `state_reducers`, over `count` elements from the position `first`.
Subtree subtree_of(Reducer, Type, const void* value, const void* last, std::size_t first, std::size_t count);
Subtree join_subtrees(Reducer, Type, const Subtree& left, const Subtree& right);
Number result_of(Reducer, Type, const Subtree&);

/// Each of `states` has a row of results for each segment. A segment is `segment_length` of the `length` elements,
/// which is a power of two times the order's chunk.
void join_segments(Reducer, std::span<const Source> states, std::size_t segment_length, std::size_t length, void* out);

}  // namespace steep::detail::interp
