// The module steep._core, and its exceptions.
#include "python/native/module.hpp"

#include <steep/detail/numeric_error.hpp>
#include <steep/error.hpp>

#include "python/native/tensor.hpp"

namespace steep::python {
namespace {

template <class Thrown>
nb::handle bind_error(nb::module_& module, const char* name, nb::handle bases, const char* doc) {
  const nb::exception<Thrown> error(module, name, bases);
  error.attr("__module__") = "steep";
  error.attr("__doc__") = doc;
  return error.ptr();
}

/// The translators are tried from the last to the first, so a base must come before the classes below it.
void bind_errors(nb::module_& module) {
  const nb::handle base = bind_error<Error>(module, "Error", PyExc_Exception, "The base of Steep's own exceptions.");
  const auto below = [&](PyObject* built_in) { return nb::make_tuple(base, nb::handle(built_in)); };
  bind_error<ShapeError>(module, "ShapeError", below(PyExc_ValueError),
                         "Extents that do not fit together, or a shape that cannot exist.");
  bind_error<ArgumentError>(module, "ArgumentError", below(PyExc_ValueError),
                            "A number, an option or a kernel's argument that cannot be used.");
  bind_error<NumericError>(module, "NumericError", below(PyExc_ArithmeticError), "A singular or indefinite matrix.");
  bind_error<IndexError>(module, "OutOfBounds", below(PyExc_IndexError), "An index outside its array.");
  bind_error<FileError>(module, "FileError", below(PyExc_OSError), "A file that cannot be read.");
  bind_error<BuildError>(module, "BuildError", below(PyExc_RuntimeError), "OpenCL source that does not compile.");
  bind_error<DeviceError>(module, "DeviceError", below(PyExc_RuntimeError),
                          "No usable device, or a failure in its driver.");
  bind_error<OutOfMemory>(module, "OutOfMemory", below(PyExc_MemoryError),
                          "Data that fits neither whole nor in tiles.");
}

}  // namespace
}  // namespace steep::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro chooses the parameter.
NB_MODULE(_core, module) {
  using namespace steep::python;
  // The package's own modules hold some of its objects until the very end.
  nb::set_leak_warnings(false);
  module.attr("__version__") = STEEP_VERSION;
  bind_errors(module);
  bind_dtypes(module);
  nb::class_<Tensor> tensor = bind_tensor(module);
  bind_elementwise(module, tensor);
  bind_indexing(module, tensor);
  for (const auto bind :
       {bind_host, bind_arrays, bind_algebra, bind_solvers, bind_loops, bind_random, bind_kernels, bind_runtime})
    bind(module);
}
