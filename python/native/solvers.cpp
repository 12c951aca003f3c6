// Sparse matrices, the iterative solvers and multigrid.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>

#include <steep/files.hpp>
#include <steep/krylov.hpp>
#include <steep/multigrid.hpp>
#include <variant>

#include "python/native/precision.hpp"
#include "python/native/waiting.hpp"

namespace steep::python {
namespace {

struct Sparse {
  std::variant<SparseMatrix<float>, SparseMatrix<double>> matrix;
};

/// A method that takes either kind of matrix.
template <class... Arguments, class Method>
auto on_matrix(Method method) {
  return [method](const Sparse& sparse, Arguments... arguments) {
    return std::visit([&](const auto& matrix) { return method(matrix, arguments...); }, sparse.matrix);
  };
}

template <class T>
using HostVector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
Sparse from_csr(std::size_t columns, const HostVector<std::int64_t>& starts, const HostVector<std::int64_t>& column_of,
                const HostVector<T>& values) {
  const nb::gil_scoped_release released;
  return {SparseMatrix<T>::from_csr(columns, std::span(starts.data(), starts.size()),
                                    std::span(column_of.data(), column_of.size()),
                                    std::span(values.data(), values.size()))};
}

/// The solvers call it without the GIL. The package has made sure that it gives an array.
template <class T>
Operator<T> operator_of(nb::handle function, int rank) {
  if (function.is_none()) return {};
  return [function, rank](const Array<T>& vector) {
    const nb::gil_scoped_acquire gil;
    return typed<T>(nb::cast<const Tensor&>(function(wrap(vector.handle(), rank))));
  };
}

/// `settings` is a _Settings of python/steep/_solvers.py.
template <class T>
SolveOptions<T> options_of(nb::handle settings, int rank) {
  SolveOptions<T> options{.tolerance = nb::cast<double>(settings.attr("tolerance")),
                          .max_iterations = nb::cast<std::size_t>(settings.attr("max_iterations")),
                          .jacobi = nb::cast<bool>(settings.attr("jacobi")),
                          .preconditioner = operator_of<T>(settings.attr("preconditioner"), rank),
                          .preconditioned_residual = nb::cast<bool>(settings.attr("preconditioned_residual"))};
  if (const Tensor* const guess = as_tensor(settings.attr("first_guess"))) options.first_guess = typed<T>(*guess);
  if (const nb::handle callback = settings.attr("on_iteration"); !callback.is_none()) {
    options.on_iteration = [callback](std::size_t iteration, double residual) {
      const nb::gil_scoped_acquire gil;
      callback(iteration, residual);
    };
  }
  return options;
}

/// Gives x, and then the report of the whole solve and of each of its items.
nb::tuple iterate(detail::Solver::Kind kind, std::size_t restart, nb::handle matrix, const Tensor& load,
                  nb::handle settings) {
  return with_precision(load.dtype(), [&]<class T>(T) {
    const detail::Solver solver{kind, restart};
    const SolveOptions<T> options = options_of<T>(settings, load.rank);
    const Array<T> b = typed<T>(load);
    const auto with_matrix = [&](auto own) {
      return wait_for([&](detail::Site) { return solve_matrix(solver, own, b, options); });
    };
    const Solution<T> solution = [&] {
      if (nb::isinstance<Sparse>(matrix))
        return with_matrix(std::get<SparseMatrix<T>>(nb::cast<const Sparse&>(matrix).matrix));
      if (const Tensor* const dense = as_tensor(matrix)) return with_matrix(typed<T>(*dense));
      const Operator<T> apply = operator_of<T>(matrix, load.rank);
      return wait_for([&](detail::Site) { return solve_operator<T>(solver, apply, b, options); });
    }();
    const auto report = [](const auto& of) {
      return nb::make_tuple(of.converged, of.iterations, of.residual, describe(of.status));
    };
    nb::list items;
    for (const auto& item : solution.items) items.append(report(item));
    return nb::make_tuple(wrap(solution.x.handle(), load.rank), report(solution), items);
  });
}

template <class T>
nb::object cycle_of(const SparseMatrix<T>& matrix, const nb::kwargs& settings) {
  const auto arrays = [&](const char* name) {
    std::vector<Array<T>> all;
    for (const nb::handle array : settings[name]) all.push_back(typed<T>(nb::cast<const Tensor&>(array)));
    return all;
  };
  const auto count = [&](const char* name) { return Extent(nb::cast<std::int64_t>(settings[name])).value; };
  const MultigridOptions<T> options{arrays("near_null"),
                                    count("unknowns_per_node"),
                                    arrays("coordinates"),
                                    count("smoother_degree"),
                                    nb::cast<std::optional<double>>(settings["strength_threshold"]),
                                    count("coarsest_size")};
  return nb::cpp_function(
      [cycle = wait_for([&](detail::Site) { return multigrid(matrix, options); })](const Tensor& residual) {
        return wrap(cycle(typed<T>(residual)).handle(), residual.rank);
      });
}

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::class_<Sparse>(module, "Sparse")
      .def_static("from_csr", from_csr<float>)
      .def_static("from_csr", from_csr<double>)
      .def_static("from_file",
                  [](const std::filesystem::path& path, DType dtype) {
                    return with_precision(dtype, [&]<class T>(T) {
                      return wait_for([&](detail::Site) { return Sparse{read_matrix_market<T>(path)}; });
                    });
                  })
      .def("dtype", on_matrix([]<class T>(const SparseMatrix<T>&) { return dtype_of(detail::type_of<T>); }))
      .def("sizes", on_matrix([](const auto& matrix) {
             return std::vector{matrix.rows(), matrix.columns(), matrix.nonzeros()};
           }))
      .def("diagonal", on_matrix([](const auto& matrix) { return wrap(matrix.diagonal().handle(), 1); }))
      .def("values", on_matrix([](const auto& matrix) { return wrap(matrix.values().handle(), 1); }))
      .def("transpose", on_matrix([](const auto& matrix) { return Sparse{transpose(matrix)}; }))
      .def("with_values", on_matrix<const Tensor&>([]<class T>(const SparseMatrix<T>& matrix, const Tensor& values) {
             return Sparse{matrix.with_values(typed<T>(values))};
           }))
      .def("times", on_matrix<const Tensor&>([]<class T>(const SparseMatrix<T>& matrix, const Tensor& right) {
             return by_parts(
                 right, 0, [&](const Value& part) { return matmul(matrix.data(), convert(part, detail::type_of<T>)); });
           }));
  module.def("multigrid", [](const Sparse& sparse, const nb::kwargs& settings) {
    return std::visit([&](const auto& matrix) { return cycle_of(matrix, settings); }, sparse.matrix);
  });
  nb::enum_<detail::Solver::Kind>(module, "Solver")
      .value("CONJUGATE_GRADIENT", detail::Solver::kConjugateGradient)
      .value("BICGSTAB", detail::Solver::kBicgstab)
      .value("GMRES", detail::Solver::kGmres);
  module.def("iterate", iterate);
}

}  // namespace steep::python
