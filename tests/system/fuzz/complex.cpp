// Generates complex work. It joins two real arrays, and gives back one real array.
#include <steep/complex.hpp>
#include <steep/fft.hpp>

#include "program.hpp"

namespace steep::fuzz {
namespace {

template <class T>
struct ComplexFunction {
  const char* source;
  ComplexArray<T> (*apply)(const ComplexArray<T>& z, const ComplexArray<T>& w);
};

#define STEEP_COMPLEX(...) \
  {#__VA_ARGS__,           \
   [](const ComplexArray<T>& z, [[maybe_unused]] const ComplexArray<T>& w) -> ComplexArray<T> { return __VA_ARGS__; }}

// Each is smooth while the parts of z and w lie within 3/4 of 0.
// clang-format off
template <class T>
const ComplexFunction<T> kComplexFunctions[] = {
    STEEP_COMPLEX(z + w), STEEP_COMPLEX(conj(z) - w), STEEP_COMPLEX(z * w), STEEP_COMPLEX(z * z * w),
    STEEP_COMPLEX(z / (w + 1)), STEEP_COMPLEX(real(z) / (w + 1)), STEEP_COMPLEX(z * std::complex<T>(0.5, -2)),
    STEEP_COMPLEX(cond(z == w, -z, w)), STEEP_COMPLEX(polar(abs(z + 1), arg(w + 1))), STEEP_COMPLEX(exp(z)),
    STEEP_COMPLEX(log(z + 1)), STEEP_COMPLEX(log10(z + 1)), STEEP_COMPLEX(sqrt(z + 1)), STEEP_COMPLEX(pow(z + 1, w)),
    STEEP_COMPLEX(pow(z, 3)), STEEP_COMPLEX(sin(z)), STEEP_COMPLEX(cos(z)), STEEP_COMPLEX(tan(z)),
    STEEP_COMPLEX(sinh(z)), STEEP_COMPLEX(cosh(z)), STEEP_COMPLEX(tanh(z)), STEEP_COMPLEX(asin(z)),
    STEEP_COMPLEX(acos(z)), STEEP_COMPLEX(atan(z)), STEEP_COMPLEX(asinh(z)), STEEP_COMPLEX(acosh(z + 2)),
    STEEP_COMPLEX(atanh(z))};
// clang-format on

constexpr std::array kPartsTaken{"real", "imag", "real + imag"};

template <class T>
Array<T> part_taken(std::size_t choice, const ComplexArray<T>& z) {
  if (choice == 2) return real(z) + imag(z);
  return choice == 0 ? real(z) : imag(z);
}

}  // namespace

Term Program::complex_function(const Term& operand) {
  const Term a = as_real(operand), b = converted(partner(a.shape()), a.type());
  const std::size_t choice = dice_.below(std::size(kComplexFunctions<float>)), part = dice_.below(kPartsTaken.size());
  const std::string source = fmt::format("({} of {} with z = ({}, {}) and w its parts swapped)", kPartsTaken[part],
                                         kComplexFunctions<float>[choice].source, a.source, b.source);
  return map_real(a, source, [&]<class T>(const Array<T>& x) {
    const auto tamed = [&](const Array<T>& any) { return call_ != nullptr ? 0.75 * sin(any) : any; };
    const Array<T> re = tamed(x), im = tamed(b.as<T>());
    return part_taken(part, kComplexFunctions<T>[choice].apply(make_complex(re, im), make_complex(im, re)));
  });
}

Term Program::transformed(const Term& operand) {
  Shape shape = operand.shape();
  if (shape.size() == 0) return operand;
  const Axis axis = random_axis(shape), second = dice_.one_of(kAxes);
  // Each length has kernels of its own. These have small factors, a large prime one, or none.
  const std::size_t wanted = dice_.one_of({1U, 2U, 6U, 8U, 15U, 17U, 64U});
  if (shape.size() / shape[axis] * wanted <= most_elements_) shape[axis] = wanted;
  if (shape[axis] > 64) shape[axis] = 64;
  const Term a = fitted(as_real(operand), shape), b = fitted(converted(variable(), a.type()), shape);
  const std::size_t form = dice_.below(second != axis && shape[second] <= 17 ? 7 : 6),
                    part = dice_.below(kPartsTaken.size());
  const std::size_t length = std::max<std::size_t>(2 * shape[axis] - 1 - dice_.below(2), 1);
  const char* const name = std::array{"fft", "ifft", "rfft", "irfft", "cumprod", "product", "fft"}[form];
  const std::string source =
      fmt::format("({} of {} along {} {} with z = ({}, {}) and length {})", kPartsTaken[part], name, text(axis),
                  form == 6 ? text(second) : "alone", a.source, b.source, length);
  return map_real(a, source, [&]<class T>(const Array<T>& x) {
    const ComplexArray<T> z = make_complex(x, b.as<T>());
    if (form == 0) return part_taken(part, fft(z, axis));
    if (form == 1) return part_taken(part, ifft(z, axis));
    if (form == 2) return part_taken(part, rfft(x, axis));
    if (form == 3) return irfft(z, length, axis);
    if (form == 4) return part_taken(part, cumprod(z, axis));
    return part_taken(part, form == 5 ? product(z, axis) : fft(z, {axis, second}));
  });
}

}  // namespace steep::fuzz
