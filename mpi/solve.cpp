// Gives the library's conjugate gradient the inner product of all processes.
#include "lib/solve/space.hpp"
#include "mpi/gradient_tape.hpp"
#include "mpi/group.hpp"

namespace steep::detail::mpi {

template <class T>
Solution<T> solve(const Operator<T>& apply, const Partition& partition, const std::optional<Array<T>>& diagonal,
                  const Array<T>& b, const SolveOptions<T>& options) {
  const Layout& layout = partition.layout();
  return layout.group->guard("conjugate_gradient", [&] {
    layout.require_part(b.shape());
    std::optional<Value> moving;
    const auto inner = [&](const Array<T>& u, const Array<T>& v) {
      Array<T> product = steep::mpi::dot_product(u, v, partition);
      if (Tape::moves(product.handle().node())) moving = product.handle();
      return product;
    };
    const auto range = [&](const Array<T>& a) {
      return std::array{steep::mpi::min(a, partition).read_scalar(), steep::mpi::max(a, partition).read_scalar()};
    };
    Solution<T> solution =
        solve_in<T>({inner, range, partition.total(), partition.begin()}, apply, diagonal, b, options);
    if (moving && partition.size() > 0) {
      solution.x = Array<T>(off_tapes(solution.x.handle()));
      Tape::refuse(solution.x.handle(), {&*moving, 1}, false,
                   "derivatives: mpi::conjugate_gradient cannot be differentiated");
    }
    return solution;
  });
}

template Solution<float> solve(const Operator<float>&, const Partition&, const std::optional<Arrayf32>&,
                               const Arrayf32&, const SolveOptions<float>&);
template Solution<double> solve(const Operator<double>&, const Partition&, const std::optional<Arrayf64>&,
                                const Arrayf64&, const SolveOptions<double>&);

}  // namespace steep::detail::mpi
