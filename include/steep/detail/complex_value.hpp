// The untyped handle behind a complex Array: two real arrays. No trace holds a complex number.
//
// Each function here stands beside one of value.hpp, so that Array's members serve both kinds of handle.
#pragma once

#include <steep/detail/value.hpp>

namespace steep::detail {

/// <steep/complex.hpp> sets this, so that other headers need not include <complex>.
template <class T>
inline constexpr bool kIsComplex = false;

/// What type_of gives for a complex type.
struct ComplexType {
  Type part;
};

/// Both parts have one shape and one type.
struct Complex {
  explicit Complex(ComplexType type) noexcept : re(type.part), im(type.part) {}
  Complex(Value real, Value imaginary) noexcept : re(std::move(real)), im(std::move(imaginary)) {}

  const Shape& shape() const noexcept { return re.shape(); }

  Value re, im;
};

template <class T>
using Handle = std::conditional_t<kIsComplex<T>, Complex, Value>;

template <class T>
inline constexpr std::size_t kParts = kIsComplex<T> ? 2 : 1;
inline Value& part_of(Value& real, std::size_t) { return real; }
inline Value& part_of(Complex& z, std::size_t k) { return k == 0 ? z.re : z.im; }

/// Either kind of handle, in a list of arrays.
struct AnyHandle {
  AnyHandle(const Value* real) : re(real) {}
  AnyHandle(const Complex* z) : re(&z->re), im(&z->im) {}
  void append_to(std::vector<const Value*>& list) const {
    list.push_back(re);
    if (im != nullptr) list.push_back(im);
  }

  const Value *re, *im = nullptr;
};

/// A host number, real or complex.
struct ComplexNumber {
  template <class T>
  ComplexNumber(const T& number) {
    if constexpr (kIsComplex<T>) {
      re = number.real();
      im = number.imag();
    } else {
      re = number;
    }
  }

  Number re, im;
};

Complex convert(const Value&, ComplexType);
Complex convert(const Complex&, ComplexType);
Complex full(ComplexType, const Shape&, ComplexNumber);
Complex iota(ComplexType, Axis, const Shape&);
Complex slice(const Complex&, Axis, std::size_t begin, std::size_t end, std::size_t step);

void assign(Complex& variable, Complex next);
inline Complex take(Complex& variable) noexcept { return {take(variable.re), take(variable.im)}; }

// In the host's memory, the two parts of an element lie side by side.

Complex copy_items(ComplexType, const Shape&, std::span<const void* const> items);
Complex copy_elements(ComplexType, const Shape&, const void* elements, std::size_t count);
Complex adopt_elements(ComplexType, const Shape&, const std::shared_ptr<void>& elements, std::size_t count);

void read_prefix(const Complex&, void* out, std::size_t bytes, Site);
void read_items(const Complex&, const std::vector<void*>& out, std::size_t bytes_each, Site);
void read_exactly(const char* operation, const Complex&, void* out, std::size_t count, Site);

}  // namespace steep::detail
