// Constants, views, reductions, scans and sorts. An axis counts from the end, so -1 is X. Types are converted already.
#include <algorithm>
#include <map>
#include <steep/complex.hpp>
#include <steep/distributions.hpp>
#include <steep/numeric.hpp>

#include "python/native/argument.hpp"
#include "python/native/waiting.hpp"

namespace steep::python {
namespace {

nb::object full(const Extents& extents, nb::handle number, DType dtype) {
  const Shape shape = shape_of(extents);
  const nb::object one = converted(Argument(number).checked(), dtype);
  return by_parts(*as_tensor(one), rank_of(extents), [&](const Value& part) { return spread(part, shape); });
}

/// `order` has an axis for each of the result's, from the last to the first.
nb::object permute(const Tensor& array, const std::vector<int>& order) {
  const auto at = [&](std::size_t k) { return k < order.size() ? axis_of(order[k]) : detail::kAxes[k]; };
  return as_view(by_parts(array, array.rank,
                          [&](const Value& part) { return detail::permute(part, {at(0), at(1), at(2), at(3)}); }));
}

nb::object concat(const std::vector<const Tensor*>& arrays, int axis) {
  const auto joined = [&](Value Complex::* part) {
    std::vector<Value> parts;
    parts.reserve(arrays.size());
    for (const Tensor* array : arrays) parts.push_back(array->parts.*part);
    return detail::concat(parts, axis_of(axis));
  };
  const Tensor& first = *arrays.at(0);
  return first.is_complex ? wrap(Complex{joined(&Complex::re), joined(&Complex::im)}, first.rank)
                          : wrap(joined(&Complex::re), first.rank);
}

/// Takes the axes as Python counts them, or nothing for all.
nb::object reduce(std::string_view name, const Tensor& array, const std::optional<std::vector<int>>& chosen,
                  bool keeps_axes) {
  using namespace detail;
  static const std::map<std::string_view, Value (*)(const Value&, ReducedAxes)> kReductions{
      {"sum", reduce_sum},       {"product", reduce_product}, {"mean", reduce_mean},    {"variance", reduce_variance},
      {"norm", reduce_norm},     {"min", reduce_min},         {"max", reduce_max},      {"argmin", reduce_argmin},
      {"argmax", reduce_argmax}, {"any_of", reduce_any_of},   {"all_of", reduce_all_of}};
  std::vector<int> axes;
  Extents extents;
  for (int axis = -array.rank; axis < 0; ++axis) {
    const bool is_reduced = !chosen || std::ranges::count(*chosen, axis + array.rank) != 0;
    if (is_reduced) axes.push_back(axis);
    if (!is_reduced || keeps_axes)
      extents.push_back(is_reduced ? 1 : static_cast<std::int64_t>(array.shape()[axis_of(axis)]));
  }
  // With no axes, each element is reduced by itself.
  const Shape lines = axes.empty() ? Shape(1, array.shape().size()) : array.shape(), shape = shape_of(extents);
  if (axes.empty()) axes.push_back(-1);

  return with_axes(axes, [&](std::initializer_list<Axis> list) {
    if (array.is_complex && name == "product") {
      const Complex z = product(Complex{reshape(array.parts.re, lines), reshape(array.parts.im, lines)}, list);
      return wrap(Complex{reshape(z.re, shape), reshape(z.im, shape)}, rank_of(extents));
    }
    return by_parts(array, rank_of(extents), [&](const Value& part) {
      return reshape(kReductions.at(name)(reshape(part, lines), {"reduce", list}), shape);
    });
  });
}

nb::object along_axis(std::string_view name, const Tensor& array, int axis) {
  using namespace detail;
  static const std::map<std::string_view, Value (*)(const Value&, Axis)> kOperations{
      {"cumsum", cumsum},
      {"cumprod", cumprod},
      {"cummin", cummin},
      {"cummax", cummax},
      {"sort", sort},
      {"argsort", argsort},
      {"brownian_bridge", brownian_bridge}};
  if (array.is_complex && name == "cumprod") return wrap(cumprod(array.parts, axis_of(axis)), array.rank);
  if (name != "cumsum") array.real();
  return by_parts(array, array.rank, [&](const Value& part) { return kOperations.at(name)(part, axis_of(axis)); });
}

nb::object filter(const Tensor& array, const Tensor& keep) {
  return by_parts(array, 1, [mask = keep.real()](const Value& part) {
    return wait_for([&, own = part](detail::Site) { return detail::filter(own, mask); });
  });
}

void bind_views(nb::module_& module) {
  nb::enum_<Edge>(module, "Edge").value("wrap", Edge::Wrap).value("clamp", Edge::Clamp).value("zero", Edge::Zero);
  module.def("permute", permute).def("concat", concat);
  module.def("reshape", [](const Tensor& array, const Extents& to) {
    return as_view(by_parts(array, rank_of(to), [&](const Value& part) { return reshape(part, shape_of(to)); }));
  });
  module.def("spread", [](const Tensor& array, const Extents& to) {
    return by_parts(array, rank_of(to), [&](const Value& part) { return spread(part, shape_of(to)); });
  });
  module.def("shift", [](const Tensor& array, int axis, std::ptrdiff_t by, Edge edge) {
    return by_parts(array, array.rank, [&](const Value& part) { return shift(part, axis_of(axis), by, edge); });
  });
  module.def("pad", [](const Tensor& array, int axis, std::int64_t before, std::int64_t after, Edge edge) {
    return by_parts(array, array.rank, [&](const Value& part) {
      return pad(part, axis_of(axis), Extent(before).value, Extent(after).value, edge);
    });
  });
  module.def("repeat", [](const Tensor& array, int axis, std::int64_t times) {
    return by_parts(array, array.rank,
                    [&](const Value& part) { return repeat(part, axis_of(axis), Extent(times).value); });
  });
}

void bind_statistics(nb::module_& module) {
  module.def("reduce", reduce, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("along_axis", along_axis).def("filter", filter);
  module.def("nonzero", [](const Tensor& mask) {
    return wrap(wait_for([own = mask.real()](detail::Site) { return detail::nonzero(own); }), 1);
  });
  module.def("searchsorted", [](const Tensor& sorted, const Tensor& values) {
    return wrap(searchsorted(sorted.real(), values.real()), values.rank);
  });
  module.def("interpolate", [](const Tensor& x, const Tensor& xs, const Tensor& ys) {
    return by_parts(ys, x.rank, [&](const Value& part) { return interpolate(x.real(), xs.real(), part); });
  });
  module.def("convolve", [](const Tensor& array, const Tensor& taps, Edge edge) {
    return wrap(convolve(array.real(), taps.real(), edge), array.rank);
  });
  module.def("quantile", [](const Tensor& array, const std::vector<double>& levels, int axis) {
    return wrap(quantile(array.real(), levels, axis_of(axis)), array.rank);
  });
  module.def(
      "histogram",
      [](const Tensor& array, std::int64_t bins, double low, double high, const Tensor* weights) {
        const std::size_t count = Extent(bins).value;
        return wrap(weights != nullptr ? histogram(array.real(), count, low, high, weights->real())
                                       : histogram(array.real(), count, low, high),
                    1);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg("weights").none());
}

}  // namespace

void bind_arrays(nb::module_& module) {
  module.def("full", full);
  module.def("positions", [](const Extents& extents, int axis, DType dtype) {
    return wrap(iota(part_of(dtype), axis_of(axis), shape_of(extents)), rank_of(extents));
  });
  bind_views(module);
  bind_statistics(module);
}

}  // namespace steep::python
