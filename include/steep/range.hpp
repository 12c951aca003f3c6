// Boxes of an array: `a(Range{1, -1}, k)` is a view, and writes to `a` when assigned to.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <steep/array.hpp>
#include <steep/elementwise.hpp>
#include <steep/indexing.hpp>
#include <steep/print.hpp>
#include <steep/promotion.hpp>
#include <type_traits>
#include <utility>

namespace steep {

/// Positions along one axis. A negative bound counts from the end.
///
///     u(Range{1, -1}, Range{1, -1}) = inner;
///     history(Range{}, step) = x;
///     u(Range{0, -1, 2}) += e;
struct Range {
  /// All of them.
  constexpr Range() = default;
  /// To the end.
  template <std::integral Begin>
  constexpr explicit Range(Begin from) : begin(static_cast<std::int64_t>(from)) {}
  /// `from`, `from + by` ... and not `to`. A negative step runs backwards.
  template <std::integral Begin, std::integral End, std::integral Step = int>
  constexpr Range(Begin from, End to, Step by = 1)
      : begin(static_cast<std::int64_t>(from)),
        end(static_cast<std::int64_t>(to)),
        step(static_cast<std::int64_t>(by)) {}

  std::int64_t begin = 0;
  std::optional<std::int64_t> end;  ///< without one, it runs off the array
  std::int64_t step = 1;
};

namespace detail {

template <>
inline constexpr bool kIsRange<Range> = true;

/// One argument of `a(...)`: a range, or one position from the host or from an array.
struct BoxIndex {
  Range range = {};
  std::optional<std::int64_t> position = {};
  const Value* array = nullptr;
};

template <class I>
BoxIndex box_index(const I& index) {
  if constexpr (kIsRange<I>) {
    return {.range = index};
  } else if constexpr (AnyArray<I>) {
    static_assert(std::is_integral_v<typename I::value_type>, "beside a Range, an index array holds an integer");
    return {.array = &positions(index)};
  } else {
    static_assert(std::is_integral_v<I>, "an index is a Range, an array or a host integer");
    return {.position = static_cast<std::int64_t>(index)};
  }
}

/// The positions that some indices pick from an array. They all lie inside it.
struct Selection {
  struct Along {
    std::int64_t first = 0, step = 1;
    std::optional<Value> position;  ///< an i64 in place of `first`, with the fault of a bad index
  };

  Selection(const Shape& array, std::initializer_list<BoxIndex>);

  Shape whole, box;
  std::array<Along, 4> axes;
};

Value read_box(const Value& array, const Selection&);
void write_box(Value& variable, const Selection&, const Value& values);
/// The type must not be narrow.
void add_to_box(Value& variable, const Selection&, const Value& values);
Complex read_box(const Complex& array, const Selection&);
void write_box(Complex& variable, const Selection&, const Complex& values);
void add_to_box(Complex& variable, const Selection&, const Complex& values);

/// What `a(Range{...}, ...)` gives. Like an Element, it writes to `a` only as a temporary.
template <class T>
class [[nodiscard]] RangeView : public Array<T> {
 public:
  RangeView(Array<T>& target, Selection selection)
      : Array<T>(read_box(target.handle(), selection)), target_(&target), selection_(std::move(selection)) {}
  RangeView(const RangeView&) = default;
  RangeView(RangeView&&) noexcept = default;
  ~RangeView() = default;

  using Array<T>::operator=;
  using Array<T>::operator+=;
  using Array<T>::operator-=;
  RangeView& operator=(const RangeView& other) & = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): the write goes to another array, and cannot be chained.
  template <class U>
  void operator=(const U& values) && {
    static_assert(std::is_convertible_v<U, Array<T>> || !std::is_constructible_v<Array<T>, U>,
                  "a(range) = x does not convert to a Mask, or from floating point to an integer: use cast<T>(x)");
    write(write_box, Array<T>(values));
  }
  // NOLINTEND(misc-unconventional-assign-operator)

  // As for a whole array, `a op= b` converts the result of `a op b` back to a's type.
  template <class U>
  void operator+=(const U& values) && {
    if constexpr (std::is_same_v<decltype(*this + values), Array<T>>) {
      write(add_to_box, Array<T>(values));
    } else {
      write(write_box, Array<T>(*this + values));
    }
  }
  template <class U>
  void operator-=(const U& values) && {
    if constexpr (std::is_same_v<decltype(*this - values), Array<T>>) {
      write(add_to_box, -Array<T>(values));
    } else {
      write(write_box, Array<T>(*this - values));
    }
  }
#define STEEP_UPDATE(assignment, op)             \
  using Array<T>::assignment;                    \
  template <class U>                             \
  void assignment(const U& values) && {          \
    write(write_box, Array<T>(*this op values)); \
  }
  STEEP_UPDATE(operator*=, *)
  STEEP_UPDATE(operator/=, /)
  STEEP_UPDATE(operator%=, %)
  STEEP_UPDATE(operator&=, &)
  STEEP_UPDATE(operator|=, |)
  STEEP_UPDATE(operator^=, ^)
  STEEP_UPDATE(operator<<=, <<)
  STEEP_UPDATE(operator>>=, >>)
#undef STEEP_UPDATE

 private:
  void write(void (*how)(detail::Handle<T>&, const Selection&, const detail::Handle<T>&), const Array<T>& values) {
    // The assignment may evaluate, and the old array must not then look as if it were still needed.
    this->handle() = detail::Handle<T>(type_of<T>);
    how(target_->handle(), selection_, values.handle());
  }

  Array<T>* target_;
  Selection selection_;
};

}  // namespace detail

template <class T>
template <class... I>
  requires detail::HasRange<I...>
Array<T> Array<T>::operator()(const I&... box) const& {
  return Array(detail::read_box(value_, detail::Selection(shape(), {detail::box_index(box)...})));
}

template <class T>
template <class... I>
  requires detail::HasRange<I...>
detail::RangeView<T> Array<T>::operator()(const I&... box) & {
  return {*this, detail::Selection(shape(), {detail::box_index(box)...})};
}

}  // namespace steep

#ifdef FMT_VERSION
template <class T>
struct fmt::formatter<steep::detail::RangeView<T>> : fmt::formatter<steep::Array<T>> {};
#endif
