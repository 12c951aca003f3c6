// The state is two fields, a cross-section of them, a line along one axis and a number. Statements work along that
// axis, or now and then along another.
#include "sweeps.hpp"

#include <fmt/format.h>

#include <array>
#include <steep/numeric.hpp>
#include <steep/range.hpp>
#include <utility>
#include <vector>

#include "dice.hpp"

namespace steep::fuzz {
namespace {

using enum Axis;

template <class T>
class Sweeps {
 public:
  Sweeps(Dice dice, int most_statements, std::string& listing, const Call* call = nullptr)
      : most_statements_(most_statements), listing_(listing), call_(call) {
    axis_ = dice.one_of({X, Y, Y, Z});
    shape_ = {dice.one_of({1, 5, 16, 37, 1028}), dice.one_of({1, 1, 3}), dice.one_of({1, 1, 2})};
    shape_[axis_] = dice.one_of({2U, 3U, 8U, 9U, 33U, 70U});
    // So many paths may run in blocks, and a derivative runs too often for them to be long as well.
    if (call_ != nullptr && shape_.width > 1024) {
      shape_ = shape_.width;
      shape_[axis_] = 2;
    }
    listing_ = fmt::format("fields of {} x {} x {}, along axis {}\n", shape_.width, shape_.height, shape_.depth,
                           static_cast<int>(axis_));
    Shape section = shape_, line;
    section[axis_] = 1;
    line[axis_] = shape_[axis_];
    input_ = numbers(dice, shape_);
    for (Array<T>& field : fields_) field = dice.percent(30) ? Array<T>::full(shape_, 1) : numbers(dice, shape_);
    section_ = numbers(dice, section);
    line_ = numbers(dice, line);
    if (dice.percent(40)) evaluate(fields_[0] += 1);
    for (int left = dice.between(1, 2); left > 0; --left) {
      if (dice.percent(50)) statement(Dice(dice.word()), Arrayi64(1), 2);
      loop(Dice(dice.word()), 0);
    }
    if (dice.percent(50)) statement(Dice(dice.word()), Arrayi64(0), 2);
    reads_fields_ = dice.percent(70);
  }

  Array<T> state() const {
    std::vector<Array<T>> parts{section_, line_, number_, sum(fields_[0], axis_)};
    if (reads_fields_) parts.insert(parts.end(), fields_.begin(), fields_.end());
    return flattened(parts);
  }

 private:
  void evaluate(const Array<T>& array) const {
    if (call_ == nullptr || call_->evaluates) eval(array);
  }

  Array<T> numbers(Dice& dice, const Shape& shape) const {
    std::vector<T> values(shape.size());
    for (T& value : values) value = static_cast<T>(2 * dice.unit() - 1);
    return call_ == nullptr ? make(shape, values) : Array<T>(call_->vary(make(shape, values)));
  }

  /// It keeps every number finite, and loses no difference.
  static Array<T> bounded(const Array<T>& x) { return x / (1 + abs(x)); }

  auto at(Array<T>& field, const Arrayi64& k) const {
    const Arrayi64 place = k % static_cast<std::int64_t>(shape_[axis_]);
    if (axis_ == X) return field(place, Range{}, Range{});
    return axis_ == Y ? field(Range{}, place, Range{}) : field(Range{}, Range{}, place);
  }

  void loop(Dice dice, int depth) {
    // Draws cannot be numbered in two loops that both have a test.
    const int kind = dice.between(0, is_in_while_ ? 2 : 4),
              passes = dice.one_of({0, 1, 2, 5, 9, call_ != nullptr && depth == 0 ? 30 : 13}) / (depth + 1);
    const int statements = dice.between(1, most_statements_);
    listing_ += fmt::format("{} of {} passes and {} statements\n",
                            std::array{"for", "for_range", "for_range", "while_loop", "while_loop by section"}.at(
                                static_cast<std::size_t>(kind)),
                            passes, statements);
    const auto body = [&](const Arrayi64& k) {
      Dice same = dice;
      for (int left = statements; left > 0; --left) statement(Dice(same.word()), k, depth);
    };
    if (kind == 0) {
      for (std::int64_t k = 0; k < passes; ++k) {
        body(k);
        if (call_ != nullptr && depth == 0 && k % 3 == 1) evaluate(fields_[0]);
      }
    } else if (kind <= 2) {
      for_range(0, passes, body, fields_, section_, line_, number_);
    } else {
      // State that is smaller than the test would grow, so this body leaves it alone.
      is_in_while_ = true;
      is_masked_ = kind == 4;
      Arrayi64 k = Arrayi64::full(kind == 4 ? section_.shape() : Shape{}, 0);
      const auto step = [&] {
        body(kind == 4 ? Arrayi64(2) : k);
        k += 1;
      };
      if (is_masked_) {
        while_loop([&] { return k < passes && min(fields_[0], axis_) < 0.3F; }, step, fields_, section_, k);
      } else {
        while_loop([&] { return k < passes && number_ < 5; }, step, fields_, section_, line_, number_, k);
      }
      is_in_while_ = is_masked_ = false;
    }
  }

  void statement(Dice dice, const Arrayi64& k, int depth) {
    const std::size_t own = dice.below(2), choice = dice.below(17);
    Array<T>&u = fields_.at(own), &v = fields_.at(dice.below(2));
    const Axis axis = dice.percent(90) ? axis_ : dice.one_of({X, Y, Z});
    listing_ += fmt::format("  statement {} on field {}\n", choice, own);
    // clang-format off
    switch (choice) {
      case 0: u = bounded(dice.one_of({cumsum(v, axis), cumsum(v, axis), cumprod(v, axis), cummax(v, axis)}) + u); break;
      case 1: u = bounded(u - sum(v * input_, axis)); break;
      case 2: u = bounded(shift(v, axis, dice.between(-2, 2), dice.one_of({Edge::Zero, Edge::Clamp, Edge::Wrap})) + u); break;
      case 3: u = bounded(reverse(v, axis) + section_ * line_ + number_); break;
      case 4: std::swap(fields_[0], fields_[1]); break;
      case 5: u = dice.percent(50) ? v : input_; break;
      case 6: section_ = bounded(section_ + at(v, k + 1) + at(input_, k)); break;
      case 7: at(u, k) = section_ + Array<T>(at(v, k + 2)); break;
      case 8: at(u, k + 1) += bounded(at(u, k)); break;
      case 9: section_ = bounded(max(v, axis_) + variance(u, axis_) + Array<T>(argmin(v, axis_))); break;
      case 10: u = bounded(v + rng_normal_make(rng_, dice.percent(50) ? shape_ : section_.shape())); break;
      case 11: u = bounded(exp(v) * sum(exp(v), axis) + shift(exp(v), axis, 1)); break;
      case 12: if (!is_masked_) line_ = bounded(cumsum(line_, axis_) + Array<T>(k)); break;
      case 13: if (!is_masked_) number_ = bounded(number_ + sum(dice.percent(50) ? line_ : section_)); break;
      case 14: u = cond(v > section_, u, 0.5F * v); break;
      default: if (depth == 0 && !is_masked_) loop(dice, depth + 1);
    }
    // clang-format on
  }

  int most_statements_;
  std::string& listing_;
  const Call* call_;
  Axis axis_;
  Shape shape_;
  std::array<Array<T>, 2> fields_;
  Array<T> input_, section_, line_, number_ = 0;
  RNG<T> rng_{1};
  bool is_in_while_ = false, is_masked_ = false, reads_fields_;
};

}  // namespace

Arrayf32 random_sweeps(std::uint64_t seed, int most_statements, std::string& listing) {
  return Sweeps<float>(Dice(seed), most_statements, listing).state();
}

Arrayf64 random_sweeps(std::uint64_t seed, int most_statements, const Call& call, std::string& listing) {
  return Sweeps<double>(Dice(seed), most_statements, listing, &call).state();
}

}  // namespace steep::fuzz
