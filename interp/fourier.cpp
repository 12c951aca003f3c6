// Copies out one line at a time, and takes it through the steps.
#include "interp/fourier.hpp"

#include <algorithm>

#include "core/ir/fourier/butterfly.hpp"

namespace steep::detail::interp {
namespace {

template <class T>
void transform_each(const prim::Transform& own, std::span<const Source> operands, const Shape& result, T* out) {
  const std::vector<fourier::Step> all = fourier::steps_of(own.length);
  const fourier::Steps steps = std::span(all).subspan(own.first_step, own.end_step - own.first_step);
  const Source &re = operands[prim::Fourier::kReal], &im = operands[prim::Fourier::kImaginary];
  const auto [inner, given, outer] = Split(re.shape, only(own.axis));
  const std::size_t wanted = prim::unstacked(result)[own.axis], item = extent_of(result, kItemAxes);

  std::vector<fourier::Pair<T>> line(own.length);
  for (std::size_t number = 0; number < inner * outer; ++number) {
    const auto place = [&, step = inner](std::size_t k, std::size_t extent) {
      return (number / step * extent + k) * step + number % step;
    };
    std::ranges::fill(line, fourier::Pair<T>{0, 0});
    for (std::size_t k = 0; k < given; ++k) line[k] = {re.as<T>()[place(k, given)], im.as<T>()[place(k, given)]};
    fourier::take_steps(line, steps, operands[prim::Fourier::kTable].as<T>());
    for (std::size_t k = 0; k < wanted; ++k) {
      T* const real = out + place(k, wanted) + place(k, wanted) / item * item;
      real[0] = line[k].re;
      real[item] = line[k].im;
    }
  }
}

}  // namespace

void transform_lines(const prim::Transform& own, std::span<const Source> operands, const Shape& result, void* out) {
  if (operands[0].type == Type::F32) return transform_each(own, operands, result, static_cast<float*>(out));
  transform_each(own, operands, result, static_cast<double*>(out));
}

}  // namespace steep::detail::interp
