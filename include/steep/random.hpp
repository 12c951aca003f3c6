// Counter-based random numbers. An element depends on the variant, seed, draw number and its flat index alone.
#pragma once

#include <concepts>
#include <cstdint>
#include <steep/array.hpp>

namespace steep {

/// Random123's Philox4x32-10 and Threefry4x32-20.
enum RNGVariant { RNG_PHILOX, RNG_THREEFRY, RNG_DEFAULT = RNG_PHILOX };

namespace detail {
struct Stream {
  RNGVariant variant;
  std::uint64_t seed;
  std::uint64_t draw;
  std::uint64_t first = 0;  ///< the element that an array starts at, if it is a part of a longer one
};
/// Throws inside a loop that stays in a kernel, where a generator has no one position.
void require_no_loop(const char* action);
/// Gives a stream another state, likewise only outside such a loop.
void replace(Stream&, const Stream& next, const char* action);
/// Ends a stream's life, so that a loop that fails later does not restore it.
void forget(Stream&) noexcept;
// Each takes the stream's next draw number, unless it throws.
Value draw_uniform(Stream&, Type, const Shape&);
Value draw_uniform(Stream&, Type, const Shape&, double low, double high);
Value draw_normal(Stream&, Type, const Shape&);
Value draw_exponential(Stream&, Type, const Shape&, double rate);
Value draw_exponential(Stream&, Type, const Shape&, const Value& rate);
Value draw_bernoulli(Stream&, const Shape&, double probability);
Value draw_bernoulli(Stream&, const Shape&, const Value& probability);
Value draw_integer(Stream&, Type, const Shape&, std::int64_t low, std::int64_t high);
}  // namespace detail

/// A generator is a value: a copy replays the same draws.
template <class T>
class RNG {
  static_assert(detail::ElementType<T> && !detail::kIsNarrow<T>, "an RNG gives integers or floating-point numbers");

 public:
  explicit RNG(RNGVariant variant = RNG_DEFAULT, std::uint64_t seed = 0) : stream_{variant, seed, 0} {
    detail::require_no_loop("made");
  }
  explicit RNG(std::uint64_t seed) : RNG(RNG_DEFAULT, seed) {}
  RNG(const RNG& other) : stream_(other.stream_) { detail::require_no_loop("copied"); }
  RNG& operator=(const RNG& other) {
    if (this != &other) detail::replace(stream_, other.stream_, "assigned");
    return *this;
  }
  ~RNG() { detail::forget(stream_); }

  /// The number of the next draw.
  std::uint64_t position() const {
    detail::require_no_loop("asked for its position");
    return stream_.draw;
  }
  void seek(std::uint64_t draw) { detail::replace(stream_, {stream_.variant, stream_.seed, draw}, "moved"); }

  /// For Steep's own headers.
  detail::Stream& stream() { return stream_; }

 private:
  detail::Stream stream_;
};

using RNGf32 = RNG<float>;
using RNGf64 = RNG<double>;
using RNGi32 = RNG<std::int32_t>;
using RNGu32 = RNG<std::uint32_t>;
using RNGi64 = RNG<std::int64_t>;
using RNGu64 = RNG<std::uint64_t>;

/// Uniform on [0, 1), or on every bit pattern of an integer.
template <class T>
Array<T> rng_uniform_make(RNG<T>& rng, Shape shape) {
  return Array<T>(detail::draw_uniform(rng.stream(), detail::type_of<T>, shape));
}
template <std::integral T>
Array<T> rng_uniform_make(RNG<T>& rng, Extent width, Extent height) {
  return rng_uniform_make(rng, Shape(width, height));
}
/// Uniform on [low, high). It never gives `high`.
template <std::floating_point T>
Array<T> rng_uniform_make(RNG<T>& rng, Shape shape, double low, double high) {
  return Array<T>(detail::draw_uniform(rng.stream(), detail::type_of<T>, shape, low, high));
}
template <std::floating_point T>
Array<T> rng_uniform_make(RNG<T>& rng, Extent width, Extent height, double low, double high) {
  return rng_uniform_make(rng, Shape(width, height), low, high);
}

/// Standard normals, always finite.
template <std::floating_point T>
Array<T> rng_normal_make(RNG<T>& rng, Shape shape) {
  return Array<T>(detail::draw_normal(rng.stream(), detail::type_of<T>, shape));
}
template <std::floating_point T>
Array<T> rng_normal_make(RNG<T>& rng, Extent width, Extent height) {
  return rng_normal_make(rng, Shape(width, height));
}

/// Waiting times with the mean 1 / rate, always finite.
template <std::floating_point T>
Array<T> rng_exponential_make(RNG<T>& rng, Shape shape, double rate = 1) {
  return Array<T>(detail::draw_exponential(rng.stream(), detail::type_of<T>, shape, rate));
}
/// The rates broadcast to the shape. One that would throw as a number gives NaN.
template <std::floating_point T, class Rate>
Array<T> rng_exponential_make(RNG<T>& rng, Shape shape, const Array<Rate>& rate) {
  return Array<T>(detail::draw_exponential(rng.stream(), detail::type_of<T>, shape, rate.handle()));
}

/// True with a probability, from a generator of any type.
template <class T>
Mask rng_bernoulli_make(RNG<T>& rng, Shape shape, double probability) {
  return Mask(detail::draw_bernoulli(rng.stream(), shape, probability));
}
/// The probabilities broadcast to the shape. One that is not from 0 to 1 gives false.
template <class T, class Probability>
Mask rng_bernoulli_make(RNG<T>& rng, Shape shape, const Array<Probability>& probability) {
  return Mask(detail::draw_bernoulli(rng.stream(), shape, probability.handle()));
}

/// Uniform on [low, high).
template <std::integral T>
Array<T> rng_integer_make(RNG<T>& rng, Shape shape, std::int64_t low, std::int64_t high) {
  return Array<T>(detail::draw_integer(rng.stream(), detail::type_of<T>, shape, low, high));
}

}  // namespace steep
