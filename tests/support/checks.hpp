// Expectations on arrays that are evaluated together, because each distinct trace costs the JIT a build.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <steep/steep.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/support/engines.hpp"
#include "tests/support/ulps.hpp"

namespace steep::test {

inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kInf = std::numeric_limits<float>::infinity();

template <class T>
using Values = std::vector<std::type_identity_t<T>>;

/// The caller's line. Unlike a bare Site, no list of expected values converts to it.
struct Place {
  Place(detail::Site caller) : site(caller) {}
  detail::Site site;
};

template <class T>
struct Check {
  Array<T> array;
  Shape shape;
  /// Empty if element k is right, and else what it should be.
  std::function<std::string(std::size_t k, T element)> objection;
  Place place;

  void verify() const {
    const testing::ScopedTrace trace(place.site.file, place.site.line, "this check");
    ASSERT_EQ(array.shape(), shape);
    const std::vector<T> elements = array.to_vector();
    for (std::size_t k = 0, wrong = 0; k < elements.size() && wrong < 4; ++k) {
      const T element = elements[k];
      const std::string expected = objection(k, element);
      if (expected.empty()) continue;
      ADD_FAILURE() << fmt::format("element {} is {}, not {}", k, element, expected);
      ++wrong;
    }
  }
};

/// The same bits, except that any NaN matches any NaN.
template <class T>
Check<T> is(const Array<T>& array, Shape shape, Values<T> expected, Place place = detail::Site()) {
  EXPECT_EQ(shape.size(), expected.size()) << "in the expectation of line " << place.site.line;
  const auto objection = [expected = std::move(expected)](std::size_t k, T element) {
    const T wanted = expected.at(k);
    const bool same =
        detail::to_bits(element) == detail::to_bits(wanted) || (std::isnan(element) && std::isnan(wanted));
    return same ? std::string() : fmt::format("{}", wanted);
  };
  return {array, shape, objection, place};
}
/// A vector.
template <class T>
Check<T> is(const Array<T>& array, Values<T> expected, Place place = detail::Site()) {
  const Shape shape = expected.size();
  return is(array, shape, std::move(expected), place);
}

/// In any shape of the right size.
template <class T>
Check<T> is_near(const Array<T>& array, std::vector<long double> expected, double ulps, Place place = detail::Site()) {
  const Shape shape = array.size() == expected.size() ? array.shape() : Shape(expected.size());
  const auto objection = [expected = std::move(expected), ulps](std::size_t k, T element) {
    return ulps_between(element, expected[k]) <= ulps ? std::string() : fmt::format("about {}", expected[k]);
  };
  return {array, shape, objection, place};
}

template <class... T>
void expect_all(const Check<T>&... checks) {
  eval(checks.array...);
  (checks.verify(), ...);
}

/// `element(x, y, z, item)` for each position of a shape, in flat order.
template <class Element>
auto tabulate(const Shape& shape, Element element) {
  std::vector<decltype(element(0, 0, 0, 0))> values;
  values.reserve(shape.size());
  const auto at = [&](std::size_t flat, std::size_t below, std::size_t extent) {
    return static_cast<int>(flat / below % extent);
  };
  for (std::size_t k = 0; k < shape.size(); ++k) {
    values.push_back(element(at(k, 1, shape.width), at(k, shape.width, shape.height),
                             at(k, shape.width * shape.height, shape.depth),
                             at(k, shape.size() / shape.batch, shape.batch)));
  }
  return values;
}

/// Whole numbers from -50 to 50 in no order, with many repeats.
inline int jumbled(int x, int y = 0, int z = 0, int item = 0) {
  const auto key = static_cast<std::uint32_t>(x + 7919L * y + 104729L * z + 1299709L * item + 1) * 2654435761U;
  return static_cast<int>((key ^ key >> 13) % 101) - 50;
}

template <class T>
Array<T> jumbled_array(const Shape& shape) {
  return make(shape, tabulate(shape, [](auto... at) { return static_cast<T>(jumbled(at...)); }));
}

}  // namespace steep::test
