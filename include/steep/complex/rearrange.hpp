// Views, gathers and scatters of complex arrays. Each does to both parts what it does to a real array.
#pragma once

#include <steep/complex/arithmetic.hpp>
#include <steep/numeric.hpp>
#include <steep/rearrange.hpp>
#include <vector>

namespace steep {

// Each takes a call on `part`, which stands for either part of `z`, and on `values` if the function has those.
#define STEEP_BY_PARTS(call) return detail::by_parts([&](const Array<T>& part) { return call; }, z)
#define STEEP_WRITE_BY_PARTS(call) \
  return detail::by_parts([&](const Array<T>& part, const Array<T>& values) { return call; }, z, written)

template <class T>
ComplexArray<T> transpose(const ComplexArray<T>& z) {
  STEEP_BY_PARTS(transpose(part));
}
template <class T>
ComplexArray<T> permute(const ComplexArray<T>& z, std::initializer_list<Axis> order) {
  STEEP_BY_PARTS(permute(part, order));
}
template <class T>
ComplexArray<T> reshape(const ComplexArray<T>& z, Shape shape) {
  STEEP_BY_PARTS(reshape(part, shape));
}
template <class T>
ComplexArray<T> spread(const ComplexArray<T>& z, Shape shape) {
  STEEP_BY_PARTS(spread(part, shape));
}
template <class T>
ComplexArray<T> reverse(const ComplexArray<T>& z, Axis axis = Axis::X) {
  STEEP_BY_PARTS(reverse(part, axis));
}
template <class T>
ComplexArray<T> shift(const ComplexArray<T>& z, Axis axis, std::ptrdiff_t by, Edge edge = Edge::Wrap) {
  STEEP_BY_PARTS(shift(part, axis, by, edge));
}
template <class T>
ComplexArray<T> pad(const ComplexArray<T>& z, Axis axis, Extent before, Extent after, Edge edge = Edge::Zero) {
  STEEP_BY_PARTS(pad(part, axis, before, after, edge));
}
template <class T>
ComplexArray<T> repeat(const ComplexArray<T>& z, Axis axis, Extent times) {
  STEEP_BY_PARTS(repeat(part, axis, times));
}
template <class T>
ComplexArray<T> concat(const std::vector<ComplexArray<T>>& pieces, Axis axis) {
  std::vector<Array<T>> re, im;
  for (const ComplexArray<T>& piece : pieces) {
    re.push_back(real(piece));
    im.push_back(imag(piece));
  }
  return make_complex(concat(re, axis), concat(im, axis));
}

template <class T, detail::ArrayOrNumber X>
ComplexArray<T> gather1_floor(const ComplexArray<T>& z, const X& x) {
  STEEP_BY_PARTS(gather1_floor(part, x));
}
template <class T, detail::ArrayOrNumber X, detail::ArrayOrNumber Y>
ComplexArray<T> gather2_floor(const ComplexArray<T>& z, const X& x, const Y& y) {
  STEEP_BY_PARTS(gather2_floor(part, x, y));
}
template <class T, class I>
ComplexArray<T> gather(const ComplexArray<T>& z, const Array<I>& flat) {
  STEEP_BY_PARTS(gather(part, flat));
}
template <class T, class I>
ComplexArray<T> gather(const ComplexArray<T>& z, const Array<I>& flat, Edge edge) {
  STEEP_BY_PARTS(gather(part, flat, edge));
}
template <class T>
ComplexArray<T> filter(const ComplexArray<T>& z, const Mask& keep) {
  STEEP_BY_PARTS(filter(part, keep));
}
template <class T>
Arrayi64 nonzero(const ComplexArray<T>& z) {
  return nonzero(z != 0);
}
/// `z` has the values at the positions `xs`.
template <class T>
ComplexArray<T> interp(const Array<T>& x, const Array<T>& xs, const ComplexArray<T>& z) {
  STEEP_BY_PARTS(interp(x, xs, part));
}

template <class T>
ComplexArray<T> with_slice(const ComplexArray<T>& z, Axis axis, std::size_t begin,
                           const std::type_identity_t<ComplexArray<T>>& written) {
  STEEP_WRITE_BY_PARTS(with_slice(part, axis, begin, values));
}
template <class T, class I>
ComplexArray<T> scatter(const ComplexArray<T>& z, const Array<I>& flat,
                        const std::type_identity_t<ComplexArray<T>>& written) {
  STEEP_WRITE_BY_PARTS(scatter(part, flat, values));
}
template <class T, class I>
ComplexArray<T> scatter_add(const ComplexArray<T>& z, const Array<I>& flat,
                            const std::type_identity_t<ComplexArray<T>>& written) {
  STEEP_WRITE_BY_PARTS(scatter_add(part, flat, values));
}

#undef STEEP_WRITE_BY_PARTS
#undef STEEP_BY_PARTS

}  // namespace steep
