// A follower makes the announced call with empty arrays.
#include "mpi/exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "lib/language/compose.hpp"
#include "lib/runtime/host_data.hpp"
#include "mpi/gather.hpp"
#include "mpi/scatter.hpp"

namespace steep::detail::mpi {
namespace {

constexpr std::string_view kName = "gradient";

/// Devices may differ in the bits of a NaN.
bool are_same(const void* a, const void* b, Type type, std::size_t count) {
  return with_type(type, [&]<class T>(T) {
    const std::span<const T> left(static_cast<const T*>(a), count), right(static_cast<const T*>(b), count);
    return std::ranges::equal(left, right, [](T x, T y) { return x == y || (x != x && y != y); });
  });
}

}  // namespace

Exchange::Exchange(const Layout& layout) : layout_(layout), group_(*layout.group) {
  const auto first_end = std::ranges::upper_bound(layout.starts, 0U);
  if (layout.total() > 0) leader_ = static_cast<int>(first_end - layout.starts.begin()) - 1;
  has_followers_ = layout.total() > 0 && std::ranges::adjacent_find(layout.starts) != layout.starts.end();
}

void Exchange::broadcast(void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes; done += INT_MAX) {
    group_.run(kName, [&](MPI_Request* request) {
      MPI_Ibcast(static_cast<std::byte*>(data) + done, static_cast<int>(std::min<std::size_t>(bytes - done, INT_MAX)),
                 MPI_BYTE, leader_, group_.communicator(), request);
    });
  }
}

void Exchange::announce(Announcement announcement) const {
  if (has_followers_ && layout_.size() > 0) broadcast(&announcement, sizeof announcement);
}

void Exchange::follow() const {
  for (Announcement next{Kind::Dismiss};;) {
    broadcast(&next, sizeof next);
    const Value zeros = full(next.type, next.shape, 0);
    switch (next.kind) {
      case Kind::Reduce:
        reduce({next.reducer, zeros, layout_});
        break;
      case Kind::ScatterAdd:
        scatter_add(zeros, Value(Type::I64), Value(next.type));
        break;
      case Kind::Whole:
        whole(zeros);
        break;
      case Kind::Least:
        least(SIZE_MAX);
        break;
      case Kind::Dismiss:
        return;
    }
  }
}

Value Exchange::reduce(const GlobalReduction& reduction) const {
  announce({Kind::Reduce, reduction.type(), with_extent(reduction.result_shape(), Axis::X, 0), reduction.reducer()});
  return reduction.finish("a reduction in gradient").value;
}

Value Exchange::scatter_add(const Value& base, const Value& flat, const Value& values) const {
  announce({Kind::ScatterAdd, base.type(), base.shape()});
  return scatter_add_of_all(base, flat, values, layout_);
}

Value Exchange::whole(const Value& part) const {
  announce({Kind::Whole, part.type(), with_extent(part.shape(), Axis::X, 0)});
  // With the rows as the faster axis, each part is one stretch of a vector.
  const std::size_t rows = extent_of(part.shape(), all_but(Axis::X));
  Layout of_columns = layout_;
  for (std::size_t& start : of_columns.starts) start *= rows;
  const Value columns = swap_axes(reshape(part, {layout_.size(), rows}), Axis::X, Axis::Y);
  const Value all = gather_parts("a product in gradient", reshape(columns, of_columns.size()), of_columns, -1);
  return reshape(swap_axes(reshape(all, {rows, layout_.total()}), Axis::X, Axis::Y),
                 with_extent(part.shape(), Axis::X, layout_.total()));
}

std::size_t Exchange::least(std::size_t number) const {
  announce({Kind::Least});
  group_.meet("planning a gradient");
  std::vector<std::uint64_t> all(static_cast<std::size_t>(group_.size()));
  const std::uint64_t own = number;
  group_.run(kName, [&](MPI_Request* request) {
    MPI_Iallgather(&own, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, group_.communicator(), request);
  });
  return std::ranges::min(all);
}

void Exchange::dismiss() const { announce({Kind::Dismiss}); }

Value Exchange::agree_on(std::string_view what, const Value& own, bool must_match) const {
  const std::size_t bytes = own.node().bytes(), count = own.shape().size();
  const HostMemory elements = host_elements(own, Site()), leaders = allocate_host(bytes);
  group_.meet(fmt::format("sharing {}, of {}[{}]", what, name_of(own.type()), to_string(own.shape())));
  if (count == 0) return own;
  std::memcpy(leaders.get(), elements.get(), bytes);
  broadcast(leaders.get(), bytes);
  if (must_match && !are_same(elements.get(), leaders.get(), own.type(), count)) {
    throw ArgumentError(fmt::format(
        "{} differs from that of rank {}. All processes must have the same parameters, and whatever differs between "
        "them must be split along X until a reduction over the partition",
        what, leader_));
  }
  return adopt_elements(own.type(), own.shape(), leaders, count);
}

}  // namespace steep::detail::mpi
