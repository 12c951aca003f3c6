// Reductions and gathers. A process reduces each of its blocks, and only the roots of its subtrees travel.
#include <fmt/format.h>

#include <array>
#include <bit>
#include <climits>

#include "lib/language/compose.hpp"
#include "lib/runtime/host_data.hpp"
#include "mpi/group.hpp"

namespace steep::detail::mpi {
namespace {

PartialReduction own_partial(Reducer reducer, const Value& part, const Layout& layout) {
  const auto first = static_cast<std::uint32_t>(divide_up(layout.begin(), layout.block));
  PartialReduction partial{reducer, part.type(), 0, first, first};
  std::vector<std::vector<Value>> states;
  std::vector<const Value*> all;
  for (const Reducer each : interp::state_reducers(reducer)) {
    for (const Value& results : states.emplace_back(reduce_blocks(each, part, layout.block))) all.push_back(&results);
  }
  // An empty part may still owe an IndexError.
  if (all.empty()) host_elements(part, Site());
  if (all.size() > 1) eval_all(all, Site());

  std::size_t position = layout.begin();
  for (std::size_t k = 0; k < states[0].size(); ++k) {
    const HostMemory values = host_elements(states.front()[k], Site()), lasts = host_elements(states.back()[k], Site());
    for (std::size_t at = 0; at < states[0][k].node().bytes(); at += size_of(part.type())) {
      const std::size_t count = std::min(layout.block, layout.end() - position);
      partial.append_block(interp::subtree_of(reducer, part.type(), static_cast<const std::byte*>(values.get()) + at,
                                              static_cast<const std::byte*>(lasts.get()) + at, position, count));
      position += count;
    }
  }
  return partial;
}

/// The result is a constant, so that kernels take it as an argument and nothing is uploaded.
Value reduce_all(std::string_view operation, Reducer reducer, const Value& part, const Partition& partition) {
  const Layout& layout = partition.layout();
  return layout.group->guard(operation, [&] {
    layout.require_part(part.shape());
    const bool picks = reducer == Reducer::Min || reducer == Reducer::Max;
    if (picks && partition.total() == 0) throw ShapeError("the partition leaves nothing to choose from");
    const PartialReduction whole =
        layout.group->meet(layout.describe(operation, part.type()), own_partial(reducer, part, layout));
    return full(part.type(), {}, partition.total() == 0 ? Number(0) : whole.result());
  });
}

}  // namespace

Value sum(const Value& part, const Partition& partition) { return reduce_all("sum", Reducer::Sum, part, partition); }
Value min(const Value& part, const Partition& partition) { return reduce_all("min", Reducer::Min, part, partition); }
Value max(const Value& part, const Partition& partition) { return reduce_all("max", Reducer::Max, part, partition); }

Value mean(const Value& part, const Partition& partition) {
  return exactly(fn::divide, reduce_all("mean", Reducer::Sum, part, partition), partition.total());
}

Value variance(const Value& part, const Partition& partition) {
  return exactly(fn::divide, reduce_all("variance", Reducer::SquaredDeviations, part, partition),
                 std::max<std::size_t>(partition.total(), 1) - 1);
}

Value gather(const Value& part, const Partition& partition, int root) {
  const Layout& layout = partition.layout();
  const Group& group = *layout.group;
  const std::string operation = root < 0 ? "all_gather" : fmt::format("gather to rank {}", root);
  return group.guard(operation, [&] {
    layout.require_part(part.shape());
    if (root >= group.size()) throw ArgumentError(fmt::format("the ranks are from 0 to {}", group.size() - 1));
    if (partition.total() > INT_MAX) throw ShapeError(fmt::format("MPI counts only up to {} elements", INT_MAX));
    const HostMemory own = host_elements(part, Site());
    const std::size_t size = root < 0 || root == group.rank() ? partition.total() : 0, each = size_of(part.type());
    const HostMemory whole = allocate_host(size * each);
    group.meet(layout.describe(operation, part.type()));

    const std::vector<int> starts(layout.starts.begin(), layout.starts.end());
    std::vector<int> counts(starts.size() - 1);
    for (std::size_t k = 0; k < counts.size(); ++k) counts[k] = starts[k + 1] - starts[k];
    MPI_Datatype word = std::array{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T}.at(
        static_cast<std::size_t>(std::countr_zero(each)));
    const auto count = static_cast<int>(partition.size());
    group.run(operation, [&](MPI_Request* request) {
      if (root < 0) {
        MPI_Iallgatherv(own.get(), count, word, whole.get(), counts.data(), starts.data(), word, group.communicator(),
                        request);
      } else {
        MPI_Igatherv(own.get(), count, word, whole.get(), counts.data(), starts.data(), word, root,
                     group.communicator(), request);
      }
    });
    return adopt_elements(part.type(), size, whole, size);
  });
}

}  // namespace steep::detail::mpi
