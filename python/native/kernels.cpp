// One call of an inline kernel. python/steep/_kernels.py collects its arguments.
#include <nanobind/stl/array.h>

#include <steep/inline_kernel.hpp>

#include "lib/language/compose.hpp"
#include "python/native/tensor.hpp"
#include "python/native/waiting.hpp"

namespace steep::python {
namespace {

using Size = std::array<std::size_t, 3>;

/// An int is an i64 or a u64, and a float is an f64. The kernel's signature then converts it.
detail::Number number_of(nb::handle number) {
  if (nb::isinstance<nb::bool_>(number)) return nb::cast<bool>(number);
  if (nb::isinstance<nb::float_>(number)) return nb::cast<double>(number);
  if (std::int64_t n = 0; nb::try_cast(number, n)) return n;
  if (std::uint64_t n = 0; nb::try_cast(number, n)) return n;
  throw std::overflow_error("CL: an integer argument does not fit 64 bits");
}

/// The arrays must outlive it.
class KernelCall : detail::UntypedCall {
 public:
  explicit KernelCall(std::string_view source) : UntypedCall({source, prepare_log()}) {}

  void variable(Tensor& array) {
    if (array.is_complex) return add_variable(array.parts);
    add_variable(array.parts.re);
  }
  void array(const Tensor& array, bool is_promised_read_only) {
    if (array.is_complex) return add_array(array.parts, is_promised_read_only);
    add_array(array.parts.re, is_promised_read_only);
  }
  void number(nb::handle value) { add_number(number_of(value)); }
  void bytes(const nb::bytes& value) { add_bytes(value.c_str(), value.size()); }
  void local(std::size_t elements, DType dtype) {
    const Type type = part_of(dtype);
    const bool only_has_size = is_complex(dtype) || (detail::is_narrow(type) && type != Type::Bool);
    add_local(elements, detail::size_of(type) * (is_complex(dtype) ? 2 : 1), only_has_size ? nullptr : &type);
  }
  void define(std::string_view macro, nb::handle value, DType dtype) {
    Define definition(macro, 0);
    definition.number = detail::convert_number("Define", number_of(value), part_of(dtype));
    add(definition);
  }
  void type(const std::string& alias, DType dtype) { add_type(alias, part_of(dtype)); }
  void name(std::string_view kernel) { add(KernelName(kernel)); }
  void global_work(Size size) { add(GlobalWork(size[0], size[1], size[2])); }
  void local_work(Size size) { add(LocalWork(size[0], size[1], size[2])); }
  void run() {
    const Waiting waiting;
    launch();
  }
};

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<KernelCall>(module, "KernelCall")
      .def(nb::init<std::string_view>())
      .def("variable", &KernelCall::variable, nb::keep_alive<1, 2>())
      .def("array", &KernelCall::array)
      .def("number", &KernelCall::number)
      .def("struct", &KernelCall::bytes)
      .def("local", &KernelCall::local)
      .def("define", &KernelCall::define)
      .def("type", &KernelCall::type)
      .def("name", &KernelCall::name)
      .def("global_work", &KernelCall::global_work)
      .def("local_work", &KernelCall::local_work)
      .def("run", &KernelCall::run);
}

}  // namespace steep::python
