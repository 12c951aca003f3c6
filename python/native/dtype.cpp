// Names the types, and promotes them.
#include "python/native/dtype.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "python/native/module.hpp"

namespace steep::python {
namespace {

constexpr std::array kDTypeNames{"bool", "int32", "uint32", "int64",  "uint64",    "float32",   "float64",
                                 "int8", "uint8", "int16",  "uint16", "complex64", "complex128"};

DType promote_integers(DType a, DType b) {
  const auto bytes = [](DType dtype) { return detail::size_of(part_of(dtype)); };
  if (detail::is_signed_integer(part_of(a)) == detail::is_signed_integer(part_of(b)))
    return bytes(a) > bytes(b) ? a : b;
  if (detail::is_signed_integer(part_of(b))) std::swap(a, b);
  for (const DType wide : {DType::I16, DType::I32, DType::I64}) {
    if (bytes(wide) >= bytes(a) && bytes(wide) > bytes(b)) return wide;
  }
  throw nb::type_error(
      fmt::format("no type holds both {} and {}; convert one with astype", name_of(a), name_of(b)).c_str());
}

}  // namespace

const char* name_of(DType dtype) { return kDTypeNames[static_cast<std::size_t>(dtype)]; }

DType default_of(Kind kind) {
  return std::array{DType::Bool, DType::I64, DType::F64, DType::C128}[static_cast<std::size_t>(kind)];
}

DType promote(DType a, DType b) {
  if (a == b) return a;
  if (kind_of(a) < kind_of(b)) std::swap(a, b);
  if (kind_of(b) >= Kind::Real) return dtype_of(std::max(part_of(a), part_of(b)), is_complex(a));
  return kind_of(a) == kind_of(b) ? promote_integers(a, b) : a;
}

DType promote(DType array, Kind number) {
  if (number <= kind_of(array)) return array;
  return kind_of(array) == Kind::Real ? dtype_of(part_of(array), true) : default_of(number);
}

void bind_dtypes(nb::module_& module) {
  nb::enum_<DType> dtypes(module, "DType", "The type of an array's elements.");
  for (std::size_t k = 0; k < kDTypeNames.size(); ++k) dtypes.value(kDTypeNames[k], static_cast<DType>(k));
  dtypes.def("__repr__", [](DType dtype) { return fmt::format("steep.{}", name_of(dtype)); });
  dtypes.def("__str__", [](DType dtype) { return name_of(dtype); });
}

}  // namespace steep::python
