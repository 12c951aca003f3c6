// Gives the library's conjugate gradient the inner product of all processes.
#include "lib/solve/space.hpp"
#include "mpi/group.hpp"

namespace steep::detail::mpi {

template <class T>
Solution<T> solve(const Operator<T>& apply, const Partition& partition, const std::optional<Array<T>>& diagonal,
                  const Array<T>& b, const SolveOptions<T>& options) {
  const Layout& layout = partition.layout();
  return layout.group->guard("conjugate_gradient", [&] {
    layout.require_part(b.shape());
    const auto inner = [&](const Array<T>& u, const Array<T>& v) { return steep::mpi::dot_product(u, v, partition); };
    const auto range = [&](const Array<T>& a) {
      return std::array{steep::mpi::min(a, partition).read_scalar(), steep::mpi::max(a, partition).read_scalar()};
    };
    return solve_in<T>({inner, range, partition.total(), partition.begin()}, apply, diagonal, b, options);
  });
}

template Solution<float> solve(const Operator<float>&, const Partition&, const std::optional<Arrayf32>&,
                               const Arrayf32&, const SolveOptions<float>&);
template Solution<double> solve(const Operator<double>&, const Partition&, const std::optional<Arrayf64>&,
                                const Arrayf64&, const SolveOptions<double>&);

}  // namespace steep::detail::mpi
