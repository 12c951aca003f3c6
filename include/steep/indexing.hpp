// Indexing an array by arrays: `a[i]` and `a(x, y)` gather, and scatter when assigned to.
#pragma once

#include <initializer_list>
#include <steep/array.hpp>
#include <steep/rearrange.hpp>
#include <utility>

namespace steep {

namespace detail {
/// The flat index of a position, which is checked along each axis.
Value flat_index(const Shape&, std::initializer_list<const Value*> position);
template <class... I>
Arrayi64 flat_index_in(const Shape& shape, const I&... position) {
  static_assert(((AnyArray<I> || std::is_integral_v<I>) && ...), "an index is an array or a host integer");
  return [&](const auto&... arrays) {
    return Arrayi64(flat_index(shape, {&positions(arrays)...}));
  }(as_array(static_cast<std::conditional_t<std::is_same_v<I, bool>, int, const I&>>(position))...);
}
/// A scatter, or inside parallel_for a write that waits for its end. `before` is what the elements read as.
void write_elements(Value& variable, const Value& flat, const Value& values);
void add_to_elements(Value& variable, const Value& flat, const Value& before, const Value& values);
void write_elements(Complex& variable, const Value& flat, const Complex& values);
void add_to_elements(Complex& variable, const Value& flat, const Complex& before, const Complex& values);
}  // namespace detail

/// What `a[i]` gives. It writes to `a` only as a temporary; once named, it is a plain value.
///
///     a[i] = 0;          // a = scatter(a, i, 0)
///     a[i] += 1;         // a = scatter_add(a, i, 1)
///     auto v = a[i];
///     v += 1;            // leaves a alone
template <class T>
class [[nodiscard]] Element : public Array<T> {
 public:
  Element(Array<T>& target, Arrayi64 flat) : Array<T>(gather(target, flat)), target_(&target), flat_(std::move(flat)) {}
  Element(const Element&) = default;
  Element(Element&&) noexcept = default;
  ~Element() = default;

  using Array<T>::operator=;
  using Array<T>::operator+=;
  using Array<T>::operator-=;
  Element& operator=(const Element& other) & = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): the write goes to another array, and cannot be chained.
  template <class U>
  void operator=(const U& values) && {
    static_assert(std::is_convertible_v<U, Array<T>> || !std::is_constructible_v<Array<T>, U>,
                  "a[i] = x does not convert to a Mask, or from floating point to an integer: use cast<T>(x)");
    detail::write_elements(target_->handle(), flat_.handle(), Array<T>(values).handle());
  }
  // NOLINTEND(misc-unconventional-assign-operator)
  template <class U>
  void operator+=(const U& values) && {
    detail::add_to_elements(target_->handle(), flat_.handle(), this->handle(), term(values).handle());
  }
  template <class U>
  void operator-=(const U& values) && {
    std::move(*this) += -term(values);
  }
  // These read and then write, so of several to one element the last wins.
#define STEEP_UPDATE(assignment, op)      \
  using Array<T>::assignment;             \
  template <class U>                      \
  void assignment(const U& values) && {   \
    const Array<T> next(*this op values); \
    std::move(*this) = next;              \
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
  /// Terms that meet at one element add in any order, so each must have the array's type by itself.
  template <class U>
  static Array<T> term(const U& values) {
    static_assert(
        !std::is_integral_v<T> || std::is_integral_v<typename decltype(std::declval<Arrayi32>() * values)::value_type>,
        "a[i] += and -= cannot add a real number to integers: use cast<T>(x)");
    return Array<T>(values);
  }

  Array<T>* target_;
  Arrayi64 flat_;
};

template <class T>
template <class I>
Array<T> Array<T>::operator[](const I& flat) const& {
  return gather(*this, detail::flat_index_in(size(), flat));
}

template <class T>
template <class I>
Element<T> Array<T>::operator[](const I& flat) & {
  return {*this, detail::flat_index_in(size(), flat)};
}

template <class T>
template <class... I>
Array<T> Array<T>::operator()(const I&... position) const& {
  return gather(*this, detail::flat_index_in(shape(), position...));
}

template <class T>
template <class... I>
Element<T> Array<T>::operator()(const I&... position) & {
  return {*this, detail::flat_index_in(shape(), position...)};
}

}  // namespace steep
