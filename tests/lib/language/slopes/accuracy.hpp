// Measures first and second derivatives, in both modes and their four nestings, against precise differences.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "differences.hpp"
#include "modes.hpp"
#include "tests/support/ulps.hpp"

namespace steep::test {

using Point = std::vector<double>;
using By = std::vector<std::size_t>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
struct Subject {
  std::string name;
  Problems<T> function;
  Precise precise;
  std::vector<Point> points;
  std::size_t real_operands = 1;  ///< they come first
  /// Where a derivative is a sum that cancels, the size of its terms. The error is in units of that.
  std::function<long double(const Point&, const By&)> terms = [](const Point&, const By&) { return 0.0L; };
  /// Whether a derivative is promised at a point.
  std::function<bool(const Point&, const By&)> is_promised = [](const Point&, const By&) { return true; };
};

template <class T>
Array<T> rows_of(const std::vector<Point>& points) {
  std::vector<T> elements;
  for (const Point& point : points) {
    for (const double x : point) elements.push_back(static_cast<T>(x));
  }
  return make({points.at(0).size(), points.size()}, elements);
}

template <class T>
class Accuracy {
 public:
  /// For the first derivatives and for the second.
  static constexpr std::array kMostUlps{8.0, 32.0};

  explicit Accuracy(Subject<T> subject) : subject_(std::move(subject)), rows_(rows_of<T>(subject_.points)) {
    for (Point& point : subject_.points) {
      for (double& x : point) x = static_cast<T>(x);
      has_value_.push_back(std::isfinite(static_cast<T>(truth(point, {}))));
    }
  }

  void check() const {
    const UseEngine engine(Engine::Interpreter);
    for (std::size_t i = 0; i < subject_.real_operands; ++i) {
      std::vector<Result> slopes;
      slopes.reserve(kWays.size());
      for (const Way way : kWays) slopes.push_back({name_of(way), partial(way, subject_.function, i)});
      compare({i}, slopes);
      for (std::size_t j = 0; j < subject_.real_operands; ++j) {
        std::vector<Result> seconds;
        for (const Way way : kWays) {
          for (const auto& [inner, slope] : slopes)
            seconds.push_back({name_of(way) + " over " + inner, partial(way, slope, j)});
        }
        compare({i, j}, seconds);
      }
    }
  }

 private:
  using Limits = std::numeric_limits<T>;
  struct Result {
    std::string way;
    Problems<T> derivative;
  };

  long double truth(const Point& point, const By& by) const {
    return difference(subject_.precise, point, by, Limits::min_exponent - Limits::digits - 8);
  }

  static double error_of(T actual, long double expected, long double terms) {
    if (terms <= std::fabs(expected) || !std::isfinite(actual)) return ulps_between(actual, expected);
    const long double unit = std::max<long double>(terms * Limits::epsilon(), Limits::denorm_min());
    return static_cast<double>(std::fabs(actual - expected) / unit);
  }

  void compare(const By& by, const std::vector<Result>& results) const {
    std::vector<std::vector<T>> actual;
    actual.reserve(results.size());
    for (const Result& result : results) actual.push_back(result.derivative(rows_).to_vector());
    std::size_t compared = 0, wrong = 0;
    double worst = 0;
    std::string description;
    for (std::size_t n = 0; n < subject_.points.size(); ++n) {
      const Point& point = subject_.points[n];
      if (!has_value_[n] || !subject_.is_promised(point, by)) continue;
      const long double expected = truth(point, by);
      if (std::isnan(expected)) continue;
      ++compared;
      for (std::size_t k = 0; k < results.size(); ++k) {
        const double error = error_of(actual[k][n], expected, subject_.terms(point, by));
        wrong += error > kMostUlps.at(by.size() - 1) ? 1 : 0;
        if (error <= worst) continue;
        worst = error;
        description = fmt::format("{} at {} gives {} for {}", results[k].way, point, actual[k][n], expected);
      }
    }
    const std::string what = fmt::format("{} in f{} by {}", subject_.name, 8 * sizeof(T), by);
    EXPECT_GT(compared, 0U) << what;
    EXPECT_EQ(wrong, 0U) << fmt::format("{}: {}, {:.3g} ULP off", what, description, worst);
    testing::Test::RecordProperty(what, fmt::format("{:.1f}", worst));
  }

  Subject<T> subject_;
  Array<T> rows_;
  std::vector<bool> has_value_;
};

}  // namespace steep::test
