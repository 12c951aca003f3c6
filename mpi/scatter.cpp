// The sums of core/ir/fixed_point.hpp are whole numbers, so the processes' tables add exactly. They are made on the
// host.
#include "mpi/scatter.hpp"

#include <fmt/format.h>

#include <climits>
#include <cstring>

#include "core/support/float_mode.hpp"
#include "interp/fixed_sum.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail::mpi {
namespace {

/// MPI's own buffers need not be aligned for 128 bits.
template <class Sum>
void join_sums(void* earlier, void* later, int* count, MPI_Datatype*) {  // NOLINT: MPI fixes the signature.
  for (std::size_t at = 0; at < static_cast<std::size_t>(*count) * sizeof(Sum); at += sizeof(Sum)) {
    Sum sum, other;
    std::memcpy(&sum, static_cast<std::byte*>(later) + at, sizeof sum);
    std::memcpy(&other, static_cast<std::byte*>(earlier) + at, sizeof other);
    sum.join(other);
    std::memcpy(static_cast<std::byte*>(later) + at, &sum, sizeof sum);
  }
}

template <class Sum>
void join_tables(std::vector<Sum>& sums, const Group& group, std::string_view operation) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op join = MPI_OP_NULL;
  MPI_Type_contiguous(sizeof(Sum), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(join_sums<Sum>, /*commute=*/1, &join);
  group.run(operation, [&](MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), type, join, group.communicator(), request);
  });
  MPI_Op_free(&join);
  MPI_Type_free(&type);
}

template <class T>
Value add_all(const Value& base, const Value& flat, const Value& values, const Layout& layout) {
  const std::vector<std::int64_t> positions = Arrayi64(flat).to_vector();
  const std::vector<T> terms = Array<T>(values).to_vector();
  std::vector<T> totals = Array<T>(base).to_vector();
  const std::string operation = layout.describe(fmt::format("a scatter to {} elements", totals.size()), base.type());
  layout.group->meet(operation);

  const DefaultFloatMode mode;
  using Sum = interp::FixedSum<T>;
  std::vector<Sum> sums(totals.size());
  for (const auto step : {&Sum::look_at, &Sum::add}) {
    for (std::size_t k = 0; k < positions.size(); ++k) {
      if (const auto to = static_cast<std::size_t>(positions[k]); to < sums.size()) (sums[to].*step)(terms[k]);
    }
    join_tables(sums, *layout.group, operation);
  }
  for (std::size_t k = 0; k < totals.size(); ++k) {
    if (!sums[k].is_empty()) totals[k] = sums[k].added_to(totals[k]);
  }
  return copy_elements(base.type(), base.shape(), totals.data(), totals.size());
}

}  // namespace

Value scatter_add_of_all(const Value& base, const Value& flat, const Value& values, const Layout& layout) {
  if (base.shape().size() > INT_MAX) throw ShapeError(fmt::format("MPI counts only up to {} elements", INT_MAX));
  return base.type() == Type::F32 ? add_all<float>(base, flat, values, layout)
                                  : add_all<double>(base, flat, values, layout);
}

}  // namespace steep::detail::mpi
