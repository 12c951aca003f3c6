// Moves elements between NumPy's arrays and Steep's. The package makes the former contiguous, and of the right type.
#include <nanobind/ndarray.h>

#include "lib/runtime/host_data.hpp"
#include "python/native/argument.hpp"
#include "python/native/waiting.hpp"

namespace steep::python {
namespace {

using HostArray = nb::ndarray<nb::c_contig, nb::device::cpu>;
using ConstHostArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

nb::object from_host(const ConstHostArray& host, DType dtype, const Extents& extents) {
  const Shape shape = shape_of(extents);
  const auto copy = [&](auto type) {
    auto made = [&] {
      const nb::gil_scoped_release released;
      return detail::copy_elements(type, shape, host.data(), host.size());
    }();
    return wrap(std::move(made), rank_of(extents));
  };
  return is_complex(dtype) ? copy(detail::ComplexType{part_of(dtype)}) : copy(part_of(dtype));
}

void read_into(const Tensor& array, const HostArray& host) {
  const Complex parts = array.parts;
  const Waiting waiting;
  if (array.is_complex) return read_exactly("read", parts, host.data(), host.size(), waiting.site);
  read_exactly("read", parts.re, host.data(), host.size(), waiting.site);
}

/// The bytes that Steep itself holds. The handle keeps later operations from writing over them.
nb::ndarray<nb::numpy, const std::uint8_t> host_bytes(const Tensor& array) {
  struct Held {
    Value array;
    detail::HostMemory memory;
  };
  auto held = std::make_unique<Held>(Held{array.real(), nullptr});
  held->memory = wait_for([&](detail::Site site) { return host_elements(held->array, site); });
  const void* const data = held->memory.get();
  const std::size_t bytes = held->array.shape().size() * detail::size_of(held->array.type());
  const nb::capsule owner(held.release(), [](void* own) noexcept { delete static_cast<Held*>(own); });
  return {data, {bytes}, owner};
}

}  // namespace

void bind_host(nb::module_& module) {
  module.def("from_host", from_host).def("read_into", read_into).def("host_bytes", host_bytes);
}

}  // namespace steep::python
