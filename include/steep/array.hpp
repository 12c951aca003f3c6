// Array<T>: an immutable value that is computed when it is read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <steep/detail/value.hpp>
#include <steep/shape.hpp>
#include <type_traits>
#include <utility>
#include <vector>
// It comes last, so that a compiler's messages do not list it as the way to value.hpp.
#include <steep/detail/complex_value.hpp>

namespace steep {

/// PeakStream's and Chai's storage hints. Steep accepts and ignores them.
enum ArrayMemoryOverride { ARR_ANY, ARR_IMAGE, ARR_MEMBUF1, ARR_MEMBUF2, ARR_MEMBUF4, ARR_MEMBUF };

template <class T>
class Element;

namespace detail {
/// One of Eigen's dense types, known by its members.
template <class M>
concept DenseMatrix = requires(const M& matrix) {
  M::IsVectorAtCompileTime;
  matrix.eval().data();
};

// These are for <steep/range.hpp>. Only that header names Range, since a program may have its own.
template <class I>
inline constexpr bool kIsRange = false;
template <class T>
class RangeView;
template <class... I>
concept HasRange = (kIsRange<I> || ...);
}  // namespace detail

/// An array of up to four dimensions. A copy is cheap, and never sees later changes to the original.
///
///     Arrayf32 x = Arrayf32::make1(n, data);
///     float total = sum(x * x + 1).read_scalar();  // one pass, with no temporary array
template <class T>
class [[nodiscard]] Array {
  static constexpr auto kType = detail::type_of<T>;
  using Handle = detail::Handle<T>;
  using Site = detail::Site;

 public:
  using value_type = T;

  /// No elements.
  Array() noexcept : value_(kType) {}
  /// One element, which broadcasts to any shape.
  template <class U>
    requires std::is_arithmetic_v<U> || (detail::kIsComplex<T> && detail::kIsComplex<U>)
  Array(U number) : value_(detail::full(kType, {}, number)) {}
  /// Implicit, except to a Mask and from floating point to an integer. A complex array needs real() or abs().
  template <class U>
    requires(detail::kIsComplex<T> || !detail::kIsComplex<U>)
  explicit(std::is_same_v<T, bool> || (std::is_integral_v<T> && std::is_floating_point_v<U>))
      Array(const Array<U>& other)
      : value_(detail::convert(other.handle(), kType)) {}
  explicit Array(Handle handle) noexcept : value_(std::move(handle)) {}
  Array(const Array&) noexcept = default;
  Array(Array&& other) noexcept : value_(detail::take(other.value_)) {}
  ~Array() = default;

  // Only variables can be assigned, so that `a.slice(...) = b` does not compile.
  Array& operator=(const Array& other) & {
    detail::assign(value_, other.value_);
    return *this;
  }
  Array& operator=(Array&& other) & noexcept(false) {
    detail::assign(value_, detail::take(other.value_));
    return *this;
  }

  /// These copy the host data at the call.
  static Array make1(std::size_t width, const T* data, ArrayMemoryOverride = ARR_ANY) { return make2(width, 1, data); }
  static Array make2(std::size_t width, std::size_t height, const T* data, ArrayMemoryOverride = ARR_ANY) {
    return Array(detail::copy_elements(kType, {width, height}, data, width * height));
  }
  /// One batch item from each pointer.
  static Array make1(std::size_t width, const std::vector<T*>& batch, ArrayMemoryOverride = ARR_ANY) {
    return make2(width, 1, batch);
  }
  static Array make2(std::size_t width, std::size_t height, const std::vector<T*>& batch,
                     ArrayMemoryOverride = ARR_ANY) {
    const std::vector<const void*> items(batch.begin(), batch.end());
    return Array(detail::copy_items(kType, {width, height, 1, batch.size()}, items));
  }

  /// These take no memory until something needs them stored.
  static Array zeros(std::size_t width, std::size_t height = 1) { return full({width, height}, T{0}); }
  static Array ones(std::size_t width, std::size_t height = 1) { return full({width, height}, T{1}); }
  static Array full(Shape shape, T value) { return Array(detail::full(kType, shape, value)); }
  /// Each element's position along an axis: 0 is X and 1 is Y.
  static Array index(std::size_t axis, std::size_t width, std::size_t height = 1) {
    return index(detail::numbered_axis(axis), {width, height});
  }
  static Array index(Axis axis, Shape shape) { return Array(detail::iota(kType, axis, shape)); }

  Shape shape() const { return value_.shape(); }
  std::size_t size() const { return value_.shape().size(); }

  /// The positions begin, begin + step ... below end. It copies nothing.
  Array slice(Axis axis, std::size_t begin, std::size_t end, std::size_t step = 1) const {
    return Array(detail::slice(value_, axis, begin, end, step));
  }

  /// Indexing by arrays or host integers: [] takes a flat index, and () one for each axis. See <steep/indexing.hpp>.
  template <class I>
  Array operator[](const I& flat) const&;
  template <class I>
  Element<T> operator[](const I& flat) &;
  template <class... I>
  Array operator()(const I&... position) const&;
  template <class... I>
  Element<T> operator()(const I&... position) &;
  /// With a Range among the indices, a view of a box. See <steep/range.hpp>.
  template <class... I>
    requires detail::HasRange<I...>
  Array operator()(const I&... box) const&;
  template <class... I>
    requires detail::HasRange<I...>
  detail::RangeView<T> operator()(const I&... box) &;

  template <class Never = void>
  explicit operator bool() const {
    static_assert(!std::is_void_v<Never>,
                  "an array is not one truth value: choose with cond(mask, a, b), loop with while_loop, or read "
                  "any_of(mask).read_scalar()");
    return false;
  }

  /// Needs exactly one element.
  T read_scalar(Site site = Site()) const {
    T element{};
    detail::read_exactly("read_scalar", value_, &element, 1, site);
    return element;
  }
  /// Needs exactly `batch` elements, as a reduction over that many batch items leaves.
  std::vector<T> read_scalar(std::size_t batch, Site site = Site()) const {
    return read_vector("read_scalar", batch, site);
  }
  /// Copies the first `bytes` bytes, which must be whole elements and no more than the array has.
  void read1(T* out, std::size_t bytes, Site site = Site()) const { detail::read_prefix(value_, out, bytes, site); }
  void read2(T* out, std::size_t bytes, Site site = Site()) const { read1(out, bytes, site); }
  /// Copies the first `bytes_each` bytes of each batch item.
  void read1(const std::vector<T*>& batch, std::size_t bytes_each, Site site = Site()) const {
    detail::read_items(value_, std::vector<void*>(batch.begin(), batch.end()), bytes_each, site);
  }
  void read2(const std::vector<T*>& batch, std::size_t bytes_each, Site site = Site()) const {
    read1(batch, bytes_each, site);
  }
  void read(std::span<T> whole, Site site = Site()) const {
    detail::read_exactly("read", value_, whole.data(), whole.size(), site);
  }
  /// Fills an Eigen vector of the same size, or a matrix of `height` rows and `width` columns. See <steep/eigen.hpp>.
  template <class M>
    requires detail::DenseMatrix<std::remove_cvref_t<M>>
  void read(M&& matrix, Site site = Site()) const;
  std::vector<T> to_vector(Site site = Site()) const { return read_vector("to_vector", size(), site); }

  // As in C++, `a op= b` converts the result of `a op b` back to a's type.
#define STEEP_COMPOUND(assignment, op)    \
  template <class U>                      \
  Array& assignment(const U& other) & {   \
    return *this = Array(*this op other); \
  }
  STEEP_COMPOUND(operator+=, +)
  STEEP_COMPOUND(operator-=, -)
  STEEP_COMPOUND(operator*=, *)
  STEEP_COMPOUND(operator/=, /)
  STEEP_COMPOUND(operator%=, %)
  STEEP_COMPOUND(operator&=, &)
  STEEP_COMPOUND(operator|=, |)
  STEEP_COMPOUND(operator^=, ^)
  STEEP_COMPOUND(operator<<=, <<)
  STEEP_COMPOUND(operator>>=, >>)
#undef STEEP_COMPOUND

  /// For Steep's own headers.
  const Handle& handle() const noexcept { return value_; }
  Handle& handle() noexcept { return value_; }

 private:
  std::vector<T> read_vector(const char* operation, std::size_t count, Site site) const {
    // A wrong count throws before anything is written, so it needs no room.
    const std::size_t room = count == size() ? count : 0;
    std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> elements;
    detail::with_host_memory(room * sizeof(T), [&] { elements.resize(room); });
    detail::read_exactly(operation, value_, elements.data(), count, site);
    if constexpr (std::is_same_v<T, bool>) {
      return {elements.begin(), elements.end()};
    } else {
      return elements;
    }
  }

  Handle value_;
};

using Arrayf32 = Array<float>;
using Arrayf64 = Array<double>;
using Arrayi32 = Array<std::int32_t>;
using Arrayu32 = Array<std::uint32_t>;
using Arrayi64 = Array<std::int64_t>;
using Arrayu64 = Array<std::uint64_t>;
using Arrayi8 = Array<std::int8_t>;
using Arrayu8 = Array<std::uint8_t>;
using Arrayi16 = Array<std::int16_t>;
using Arrayu16 = Array<std::uint16_t>;
using Mask = Array<bool>;

}  // namespace steep
