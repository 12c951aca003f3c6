// Draws and Sobol points. A parameter is a float or an array.
#include <steep/distributions.hpp>
#include <steep/sobol.hpp>

#include "python/native/argument.hpp"

namespace steep::python {
namespace {

/// Its type plays no part, since each draw here names its own.
using Generator = RNGf64;

/// `draw` takes the stream, the type, the shape and any further arguments.
template <class... Arguments, class Draw>
auto drawing(Draw draw) {
  return [draw](Generator& generator, const Extents& extents, DType dtype, Arguments... arguments) {
    return wrap(draw(generator.stream(), part_of(dtype), shape_of(extents), arguments...), rank_of(extents));
  };
}

/// Calls `f` with a Value or a double.
template <class F>
Value with_parameter(nb::handle parameter, F f) {
  const Tensor* const array = as_tensor(parameter);
  return array != nullptr ? f(array->real()) : f(nb::cast<double>(parameter));
}

nb::object sobol_points(DType dtype, std::optional<std::uint64_t> seed, nb::handle dimension, std::size_t points,
                        std::size_t first) {
  if (const Tensor* const array = as_tensor(dimension))
    return wrap(sobol_points(part_of(dtype), seed, array->real(), points, first), std::max(array->rank, 1));
  return wrap(
      sobol_points(part_of(dtype), seed, static_cast<std::size_t>(nb::cast<std::int64_t>(dimension)), points, first),
      1);
}

}  // namespace

void bind_random(nb::module_& module) {
  using detail::Stream;
  using nb::handle;
  nb::class_<Generator>(module, "Generator")
      .def("__init__", [](Generator* place, bool is_threefry,
                          std::uint64_t seed) { new (place) Generator(is_threefry ? RNG_THREEFRY : RNG_PHILOX, seed); })
      .def("position", &Generator::position)
      .def("seek", &Generator::seek)
      .def("bits",
           drawing([](Stream& stream, Type type, const Shape& shape) { return draw_uniform(stream, type, shape); }))
      .def("uniform", drawing<double, double>([](auto&&... all) { return detail::draw_uniform(all...); }))
      .def("normal", drawing(detail::draw_normal))
      .def("integers", drawing<std::int64_t, std::int64_t>(detail::draw_integer))
      .def("exponential", drawing<handle>([](Stream& stream, Type type, const Shape& shape, handle rate) {
             return with_parameter(rate, [&](const auto& own) { return draw_exponential(stream, type, shape, own); });
           }))
      .def("bernoulli", drawing<handle>([](Stream& stream, Type, const Shape& shape, handle probability) {
             return with_parameter(probability, [&](const auto& own) { return draw_bernoulli(stream, shape, own); });
           }))
      .def("poisson", drawing<handle>([](Stream& stream, Type, const Shape& shape, handle mean) {
             return with_parameter(mean, [&](const auto& own) { return draw_poisson(stream, shape, own); });
           }))
      .def("gamma", drawing<handle, handle>([](Stream& stream, Type type, const Shape& shape, handle k, handle scale) {
             return draw_gamma(stream, type, shape, Argument(k).operand(type), Argument(scale).operand(type));
           }));
  module.def("sobol_points", sobol_points, nb::arg(), nb::arg("seed").none(), nb::arg(), nb::arg(), nb::arg());
  module.attr("SOBOL_DIMENSIONS") = Sobol::kDimensions;
}

}  // namespace steep::python
