// Generates shapes, numbers, host data and draws.
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <steep/distributions.hpp>

#include "program.hpp"

namespace steep::fuzz {
namespace {

template <class T>
T special_value(Dice& dice) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    const T size = dice.one_of<T>({0, 1, 0.5, 2.5, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p-40, 1e8, Limits::denorm_min(),
                                   Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()});
    return dice.percent(50) ? size : -size;
  } else {
    return dice.one_of<T>(
        {0, 1, static_cast<T>(-1), 31, 32, 64, Limits::min(), Limits::max(), static_cast<T>(dice.word())});
  }
}

template <class T>
T element(Dice& dice, unsigned percent_special) {
  if constexpr (std::is_same_v<T, bool>) {
    return dice.percent(50);
  } else {
    if (dice.percent(percent_special)) return special_value<T>(dice);
    if (std::is_floating_point_v<T>) return static_cast<T>(dice.unit() * 6 - 2);
    return static_cast<T>(dice.between(std::is_signed_v<T> ? -50 : 0, 100));
  }
}

}  // namespace

Shape Program::random_shape() {
  Shape shape;
  const std::size_t rank = dice_.one_of({1U, 1U, 2U, 2U, 2U, 3U, 4U});
  // The long axis comes first, near the size of a vector, of the lanes, of a chunk or of a work group's share.
  const std::size_t long_axis = dice_.percent(50) ? 0 : dice_.below(rank);
  const int near = dice_.one_of({3, 8, 16, 16, 32, 64, 64, 256, 1024, 1024, 2048, 16384, 32768});
  const int length = near + dice_.one_of({-2, -1, 0, 0, 0, 1, 3});
  shape[kAxes[long_axis]] = static_cast<std::size_t>(length);
  for (std::size_t k = 0; k < rank; ++k) {
    const std::size_t extent = dice_.one_of({1U, 2U, 3U, 4U, 5U, 7U, 16U, 17U, 48U, 65U});
    if (k != long_axis && shape.size() * extent <= kMostElements / 2) shape[kAxes[k]] = extent;
  }
  if (dice_.percent(10)) std::swap(shape[kAxes[rank - 1]], shape.batch);
  if (dice_.percent(3)) shape[kAxes[dice_.below(rank)]] = 0;
  return shape;
}

Shape Program::thinned(Shape shape) {
  if (dice_.percent(60)) return shape;
  for (const Axis axis : kAxes) {
    if (dice_.percent(50)) shape[axis] = 1;
  }
  return shape;
}

Type Program::random_type() {
  return call_ != nullptr || dice_.percent(60) ? type_ : static_cast<Type>(dice_.below(std::variant_size_v<Any>));
}

Axis Program::random_axis(const Shape& shape) {
  Axis axis = dice_.one_of(kAxes);
  for (int tries = 6; tries > 0 && shape[axis] == 1; --tries) axis = dice_.one_of(kAxes);
  return has_paths_ && axis == Axis::X && dice_.percent(80) ? Axis::Y : axis;
}

double Program::number(Type type) {
  const double base = is_real(type) ? dice_.one_of({0.0, 1.0, -1.0, 0.5, 0.3, -0.9, 2.0, 1.7}) : dice_.between(0, 9);
  const std::size_t period = dice_.one_of({1U, 1U, 2U, 3U, 1000U, 1000U});
  return base + static_cast<double>(pass_ % period) * (is_real(type) ? 0.001 : 1);
}

Term Program::source(Type type, const Shape& shape) {
  const std::size_t roll = dice_.below(100);
  if (roll < 60 && depth_ == 0 && call_ != nullptr) return parameter(shape);
  if (roll < (depth_ == 0 ? 60 : 5)) return host_data(type, shape);
  if (roll < 80) return is_narrow(type) ? host_data(type, shape) : draw(type, shape);
  const Axis axis = random_axis(shape);
  const double value = number(type);
  return with_type(type, [&]<class T>(T) -> Term {
    if (roll < 92)
      return {Array<T>::index(axis, shape),
              fmt::format("Array<{}>::index({}, {})", text(type), text(axis), text(shape))};
    return {
        Array<T>::full(shape, std::is_integral_v<T> ? static_cast<T>(static_cast<int>(value)) : static_cast<T>(value)),
        fmt::format("Array<{}>::full({}, {})", text(type), text(shape), value)};
  });
}

Term Program::host_data(Type type, const Shape& shape) {
  const unsigned percent_special = call_ != nullptr ? 0 : dice_.one_of({0U, 0U, 0U, 1U, 30U});
  Dice elements(dice_.word() + pass_);
  return with_type(type, [&]<class T>(T) -> Term {
    // std::vector<bool> is not contiguous.
    const auto storage = std::make_unique<T[]>(shape.size());
    const std::span<T> data(storage.get(), shape.size());
    for (T& each : data) each = element<T>(elements, percent_special);
    return {make(shape, data),
            fmt::format("make<{}>({}, /* {}% special */)", text(type), text(shape), percent_special)};
  });
}

Term Program::draw(Type type, const Shape& shape) {
  const std::size_t roll = dice_.below(20);
  const std::string arguments = fmt::format("rng_{}, {}", text(type), text(shape));
  return with_type(type, [&]<class T>(T) -> Term {
    if constexpr (detail::kIsNarrow<T>) {
      return {};
    } else {
      auto& rng = std::get<RNG<T>>(generators_);
      if constexpr (std::is_floating_point_v<T>) {
        if (roll < 8) return {rng_normal_make(rng, shape), fmt::format("rng_normal_make({})", arguments)};
        if (roll < 9) {
          const Axis axis = random_axis(shape);
          return {brownian_bridge(rng_normal_make(rng, shape), axis),
                  fmt::format("brownian_bridge(rng_normal_make({}), {})", arguments, text(axis))};
        }
        if (roll < 10) {
          return {rng_gamma_make(rng, shape, 0.5 + index_f32(0, shape.width) / shape.width),
                  fmt::format("rng_gamma_make({0}, 0.5 + index_f32(0, {1}) / {1})", arguments, shape.width)};
        }
        if (roll < 15)
          return {rng_uniform_make(rng, shape, -3, 5), fmt::format("rng_uniform_make({}, -3, 5)", arguments)};
      }
      if (roll == 19) {
        const double mean = dice_.one_of({0.7, 12.0});
        return {cast<T>(rng_poisson_make(rng, shape, mean)),
                fmt::format("cast<{}>(rng_poisson_make({}, {}))", text(type), arguments, mean)};
      }
      return {rng_uniform_make(rng, shape), fmt::format("rng_uniform_make({})", arguments)};
    }
  });
}

}  // namespace steep::fuzz
