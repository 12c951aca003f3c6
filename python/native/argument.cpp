// Sorts Python's objects into arrays and numbers, and converts them.
#include "python/native/argument.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "lib/language/compose.hpp"

namespace steep::python {

Argument::Argument(nb::handle object) : object_(object), array_(as_tensor(object)) {
  if (array_ != nullptr) return;
  PyObject* const raw = object.ptr();
  is_number_ = true;
  if (PyFloat_Check(raw)) {
    kind_ = Kind::Real;
  } else if (PyLong_Check(raw)) {
    kind_ = PyBool_Check(raw) ? Kind::Bool : Kind::Integer;
  } else if (PyComplex_Check(raw)) {
    kind_ = Kind::Complex;
  } else {
    is_number_ = false;
    made_ = from_package("steep._creation", "as_operand")(object);
    array_ = as_tensor(made_);
  }
}

const Argument& Argument::checked() const {
  if (is_valid()) return *this;
  throw nb::type_error(fmt::format("an array or a number is needed, not {}", nb::inst_name(object_).c_str()).c_str());
}

detail::Number Argument::number(Type type) const {
  if (kind_ >= Kind::Real) return PyComplex_RealAsDouble(object_.ptr());
  if (std::int64_t n = 0; nb::try_cast(object_, n)) {
    const bool fits = detail::with_type(type, [n]<class T>(T) {
      if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) return std::in_range<T>(n);
      return true;
    });
    if (fits) return n;
  } else if (std::uint64_t large = 0; type == Type::U64 && nb::try_cast(object_, large)) {
    return large;
  } else if (detail::is_real(type) || type == Type::Bool) {
    return static_cast<double>(nb::float_(object_));
  }
  throw std::overflow_error(
      fmt::format("the number {} does not fit {}", nb::repr(object_).c_str(), name_of(dtype_of(type))));
}

detail::Operand Argument::operand(Type type) const {
  return array_ != nullptr ? detail::Operand(array_->parts.re) : detail::Operand(number(type));
}

detail::ComplexOperand Argument::complex_operand(Type part) const {
  if (array_ != nullptr && array_->is_complex) return array_->parts;
  detail::ComplexOperand parts(0);
  parts.re = operand(part);
  if (kind() == Kind::Complex) parts.im = PyComplex_ImagAsDouble(object_.ptr());
  return parts;
}

Value Argument::converted(Type type) const {
  if (kind() == Kind::Complex && type == Type::Bool) {
    const Type part = array_ != nullptr ? array_->parts.re.type() : Type::F64;
    return detail::exactly(detail::fn::bit_not, detail::are_equal(part, complex_operand(part), 0));
  }
  if (kind() == Kind::Complex) require_assignable(Kind::Complex, dtype_of(type));
  return array_ != nullptr ? detail::convert(array_->parts.re, type) : detail::full(type, {}, number(type));
}

Complex Argument::converted(detail::ComplexType type) const {
  if (array_ != nullptr && array_->is_complex) return detail::convert(array_->parts, type);
  if (array_ != nullptr) return detail::convert(array_->parts.re, type);
  const detail::ComplexOperand parts = complex_operand(type.part);
  return {detail::full(type.part, {}, parts.re.number), detail::full(type.part, {}, parts.im.value_or(0).number)};
}

DType common_type(std::span<const Argument> arguments) {
  std::optional<DType> of_arrays;
  Kind of_numbers = Kind::Bool;
  for (const Argument& argument : arguments) {
    if (const Tensor* const array = argument.checked().array()) {
      of_arrays = of_arrays ? promote(*of_arrays, array->dtype()) : array->dtype();
    } else {
      of_numbers = std::max(of_numbers, argument.kind());
    }
  }
  return of_arrays ? promote(*of_arrays, of_numbers) : default_of(of_numbers);
}

nb::object converted(const Argument& argument, DType dtype) {
  if (is_complex(dtype)) return wrap(argument.converted(detail::ComplexType{part_of(dtype)}), argument.rank());
  return wrap(argument.converted(part_of(dtype)), argument.rank());
}

void require_assignable(Kind values, DType array) {
  if (values <= kind_of(array)) return;
  constexpr std::array kKinds{"bool", "integer", "real", "complex"};
  throw nb::type_error(fmt::format("{} values do not fit an array of {}; {}", kKinds[static_cast<std::size_t>(values)],
                                   name_of(array),
                                   values == Kind::Complex ? "take real() or abs()" : "convert them with astype")
                           .c_str());
}

}  // namespace steep::python
