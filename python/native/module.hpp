// The parts of the module steep._core. python/steep/_core.pyi lists what they add, and only the package calls that.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace steep::python {

namespace nb = nanobind;
struct Tensor;

void bind_dtypes(nb::module_&);
nb::class_<Tensor> bind_tensor(nb::module_&);
void bind_elementwise(nb::module_&, nb::class_<Tensor>&);
void bind_indexing(nb::module_&, nb::class_<Tensor>&);
void bind_host(nb::module_&);
void bind_arrays(nb::module_&);
void bind_algebra(nb::module_&);
void bind_solvers(nb::module_&);
void bind_loops(nb::module_&);
void bind_random(nb::module_&);
void bind_kernels(nb::module_&);
void bind_runtime(nb::module_&);

/// Something of the package's own, such as a function for a rare case.
inline nb::object from_package(const char* module, const char* name) { return nb::module_::import_(module).attr(name); }

}  // namespace steep::python
