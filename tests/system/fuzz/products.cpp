// Picks the sizes, then a form for each operand, and then a use of the product.
#include "products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "dice.hpp"
#include "term.hpp"

namespace steep::fuzz {
namespace {

template <class T>
class RandomProduct {
 public:
  RandomProduct(Dice dice, std::string& listing) : dice_(dice), listing_(listing), rng_(RNG_PHILOX, dice_.word()) {}

  Arrayf64 record() {
    // The interpreter takes about a second for this many multiplications.
    constexpr std::size_t kMostWork = 200'000'000, kMostElements = 5'000'000;
    const std::size_t multiple = dice_.one_of({1U, 4U});
    const auto side = [&] {
      return (2 + dice_.below(dice_.one_of({6U, 40U, 150U, 300U, 2200U, 9000U})) / multiple) * multiple;
    };
    std::size_t rows = 0, columns = 0, terms = 0, batch = 0;
    while (rows * columns * terms * batch < 300'000 || rows * columns * terms * batch > kMostWork ||
           (rows * columns + rows * terms + terms * columns) * batch > kMostElements) {
      rows = side();
      columns = side();
      terms = dice_.percent(15) ? 4096 * (1 + dice_.below(20)) + dice_.below(3) * multiple : side();
      batch = dice_.one_of({1U, 1U, 1U, 2U, 6U, 200U});
    }
    listing_ =
        fmt::format("{} rows, {} columns, {} terms, {} matrices of {} bytes", rows, columns, terms, batch, sizeof(T));
    const Array<T> left = operand(terms, rows, batch);
    const Array<T> right = operand(columns, terms, batch);
    return use(left, right);
  }

 private:
  Array<T> draw(const Shape& shape) {
    if constexpr (std::floating_point<T>) {
      return rng_uniform_make(rng_, shape, -1, 1);
    } else {
      return rng_uniform_make(rng_, shape);
    }
  }

  Array<T> stored(const Shape& shape) {
    const Array<T> array = draw(shape);
    eval(array);
    return array;
  }

  static Array<T> heavy(const Array<T>& x) {
    if constexpr (std::floating_point<T>) {
      return erf(x) * exp(x / 64);
    } else {
      return x / (x % 7 + 9) + x % 1001;
    }
  }

  std::size_t pick(const char* what, std::size_t count) {
    const std::size_t choice = dice_.below(count);
    listing_ += fmt::format("; {} {}", what, choice);
    return choice;
  }

  Array<T> operand(std::size_t width, std::size_t height, std::size_t batch) {
    const bool transposes = pick("transposed", 2) == 1;
    if (transposes) std::swap(width, height);
    const Shape shape(width, height, 1, pick("shared", 4) == 1 ? 1 : batch);
    return transposes ? transpose(form(shape)) : form(shape);
  }

  Array<T> form(const Shape& shape) {
    Array<T> plain = stored(shape);
    switch (pick("form", 14)) {
      case 0:
        return plain * 3;
      case 1:
        return plain - stored(shape.width);
      case 2:
        return heavy(plain);
      case 3:
        return stored({shape.width + 5, shape.height, 1, shape.batch}).slice(Axis::X, 3, shape.width + 3);
      case 4:
        return draw(shape);
      case 5:
        return shift(plain, Axis::X, 1) + plain;
      case 6:
        return reshape(stored({shape.height, shape.width, 1, shape.batch}) * stored({1, shape.width}), shape);
      case 7:
        return cond(plain > 0, stored(shape), 1);
      case 8:
        return spread(stored({1, shape.height}), shape);
      case 9:
        return plain - max(plain);
      case 10:
        return plain - min(plain, Axis::X);
      default:
        return plain;
    }
  }

  Arrayf64 use(const Array<T>& left, const Array<T>& right) {
    const Array<T> product = matmul(left, right);
    const Shape shape = product.shape();
    switch (pick("use", 12)) {
      case 0:
        return joined({matmul(left, right, stored(shape), 2, 3)});
      case 1:
        return joined({max(product + stored(shape.width), 0) * stored({1, shape.height})});
      case 2:
        return joined({heavy(product)});
      case 3:
        return joined({product, product * product, Array<T>(product > 0)});
      case 4:
        return joined({max(product * 2, Axis::Y)});
      case 5:
        return joined({product + shift(product, Axis::Y, 1), product * 2});
      case 6:
        return joined({product + draw(shape) + Array<T>::index(Axis::X, shape)});
      case 7:
        return joined({product - matmul(left * 2, right)});
      case 8:
        return joined({summed_in_loop(left, right, shape)});
      case 9:
        return joined({product + max(left)});
      default:
        return joined({product});
    }
  }

  static Array<T> summed_in_loop(Array<T> left, const Array<T>& right, const Shape& shape) {
    Array<T> total = spread(Array<T>(0), shape);
    for_range(0, 2, [&](auto) { total += matmul(left, right), left = left * 3 + 1; }, total, left);
    return total;
  }

  /// They are evaluated first, or the kernel that joins them would compute them too.
  static Arrayf64 joined(const std::vector<Array<T>>& results) {
    eval(results);
    std::vector<Arrayf64> parts;
    for (const Array<T>& result : results) {
      const Array<T> flat = reshape(result, result.shape().size());
      if constexpr (std::same_as<T, std::int64_t>) parts.push_back(cast<double>(flat & 0xFFFF));
      parts.push_back(cast<double>(flat));
    }
    return concat(parts, Axis::X);
  }

  Dice dice_;
  std::string& listing_;
  RNG<T> rng_;
};

}  // namespace

Arrayf64 random_product(std::uint64_t seed, std::string& listing) {
  Dice dice(seed);
  const Type type = dice.one_of({Type::F32, Type::F32, Type::F32, Type::F64, Type::F64, Type::I32, Type::I64});
  if (type == Type::I32) return RandomProduct<std::int32_t>(dice, listing).record();
  if (type == Type::I64) return RandomProduct<std::int64_t>(dice, listing).record();
  return type == Type::F32 ? RandomProduct<float>(dice, listing).record()
                           : RandomProduct<double>(dice, listing).record();
}

}  // namespace steep::fuzz
