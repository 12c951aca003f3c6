// The parts pass through the host.
#include "mpi/gather.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <climits>

#include "lib/language/compose.hpp"
#include "lib/runtime/host_data.hpp"
#include "lib/trace/tape.hpp"

namespace steep::detail::mpi {

Value gather_parts(std::string_view operation, const Value& part, const Layout& layout, int root) {
  const Group& group = *layout.group;
  if (layout.total() > INT_MAX) throw ShapeError(fmt::format("MPI counts only up to {} elements", INT_MAX));
  const HostMemory own = host_elements(part, Site());
  const std::size_t size = root < 0 || root == group.rank() ? layout.total() : 0, each = size_of(part.type());
  const HostMemory whole = allocate_host(size * each);
  const bool moves = group.meet(layout.describe(operation, part.type()), {.moves = Tape::moves(part.node())}).moves;

  const std::vector<int> starts(layout.starts.begin(), layout.starts.end());
  std::vector<int> counts(starts.size() - 1);
  for (std::size_t k = 0; k < counts.size(); ++k) counts[k] = starts[k + 1] - starts[k];
  MPI_Datatype word = std::array{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T}.at(
      static_cast<std::size_t>(std::countr_zero(each)));
  const auto count = static_cast<int>(layout.size());
  group.run(operation, [&](MPI_Request* request) {
    if (root < 0) {
      MPI_Iallgatherv(own.get(), count, word, whole.get(), counts.data(), starts.data(), word, group.communicator(),
                      request);
    } else {
      MPI_Igatherv(own.get(), count, word, whole.get(), counts.data(), starts.data(), word, root, group.communicator(),
                   request);
    }
  });
  Value result = adopt_elements(part.type(), size, whole, size);
  if (size > 0) Tape::refuse(result, {&part, 1}, moves, "derivatives: a gather over MPI cannot be differentiated");
  return result;
}

Value gather(const Value& part, const Partition& partition, int root) {
  const Layout& layout = partition.layout();
  const Group& group = *layout.group;
  const std::string operation = root < 0 ? "all_gather" : fmt::format("gather to rank {}", root);
  return group.guard(operation, [&] {
    layout.require_part(part.shape());
    if (root >= group.size()) throw ArgumentError(fmt::format("the ranks are from 0 to {}", group.size() - 1));
    return gather_parts(operation, part, layout, root);
  });
}

}  // namespace steep::detail::mpi
