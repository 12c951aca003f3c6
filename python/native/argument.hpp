// An operand from Python: an array, or a number that takes its type from the arrays beside it.
#pragma once

#include <span>
#include <steep/complex/arithmetic.hpp>

#include "python/native/tensor.hpp"

namespace steep::python {

class Argument {
 public:
  /// NumPy's arrays and numbers, and lists, become Steep's arrays.
  explicit Argument(nb::handle);

  /// False for something else, such as a string.
  bool is_valid() const { return array_ != nullptr || is_number_; }
  /// Throws TypeError unless it is valid.
  const Argument& checked() const;
  /// Null for a number.
  const Tensor* array() const { return array_; }
  Kind kind() const { return array_ != nullptr ? kind_of(array_->dtype()) : kind_; }
  int rank() const { return array_ != nullptr ? array_->rank : 0; }
  Shape shape() const { return array_ != nullptr ? array_->shape() : Shape(); }
  Extents extents() const { return array_ != nullptr ? array_->extents() : Extents(); }

  /// Both throw OverflowError for an integer that does not fit the type. They refer to this object's array.
  detail::Operand operand(Type) const;
  detail::ComplexOperand complex_operand(Type part) const;
  /// Throws TypeError if that would drop an imaginary part.
  Value converted(Type) const;
  Complex converted(detail::ComplexType) const;

 private:
  detail::Number number(Type) const;

  nb::handle object_;
  nb::object made_;
  const Tensor* array_;
  bool is_number_ = false;
  Kind kind_ = Kind::Bool;
};

/// The type in which they are combined.
DType common_type(std::span<const Argument>);
/// Gives an array of any type.
nb::object converted(const Argument&, DType);
/// For values that are written to an array. Throws TypeError if they are of a later kind than it.
void require_assignable(Kind values, DType array);

}  // namespace steep::python
