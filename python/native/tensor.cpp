// Makes Python arrays, and stands in for the assignments that Python does not let a library see.
//
// In C++, an assignment marks an array as a loop's state, and evaluates it once its trace has grown too heavy. Here the
// state is whatever arrays are still alive at an evaluation, and any operation may be the one that evaluates.
#include "python/native/tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <limits>
#include <steep/error.hpp>

#include "lib/runtime/evaluate.hpp"
#include "lib/trace/variables.hpp"

namespace steep::python {
namespace {

constinit nb::handle array_class, tensor_class;

/// Tells one operation of a loop's body from most others.
std::uint64_t signature_of(detail::Node& node) {
  auto signature = std::bit_cast<std::uint64_t>(node.op);
  if (const auto operands = detail::first_operands_of(node)) {
    for (const detail::NodeRef& operand : *operands)
      signature = 31 * signature + (operand ? std::bit_cast<std::uint64_t>(operand->op) : 1);
  }
  return signature;
}

/// A deep trace waits a little for the operation at which the last one was cut. Each stretch of a long loop then begins
/// and ends at the same place in its body, and so runs the same kernel.
bool is_time_to_cut(detail::Node& node) {
  constexpr unsigned kMostWaits = 1024;
  static thread_local constinit std::uint64_t last_cut = 0;
  static thread_local constinit unsigned waits = kMostWaits;
  const std::uint64_t signature = signature_of(node);
  if (signature != last_cut && waits++ < kMostWaits) return false;
  last_cut = signature;
  waits = 0;
  return true;
}

void bound_trace(const Value& array) {
  detail::Node& node = array.node();
  const detail::FlushCause cause = detail::cause_to_flush(node);
  if (cause == detail::FlushCause::PinnedMemory || (cause == detail::FlushCause::Depth && is_time_to_cut(node)))
    detail::note_variable(node);
}

nb::object new_array(nb::handle python_class, Value re, std::optional<Value> im, int rank) {
  nb::object array = nb::inst_alloc(python_class);
  const auto* const tensor = new (nb::inst_ptr<Tensor>(array)) Tensor(std::move(re), std::move(im), rank);
  nb::inst_mark_ready(array);
  bound_trace(tensor->parts.re);
  if (tensor->is_complex) bound_trace(tensor->parts.im);
  return array;
}

int least_rank_of(const Shape& shape) {
  return std::numeric_limits<unsigned>::digits - std::countl_zero(unsigned{detail::long_axes(shape)});
}

}  // namespace

Tensor::Tensor(Value re, std::optional<Value> im, int own_rank)
    : parts(std::move(re), im ? std::move(*im) : Value(Type::Bool)),
      is_complex(im.has_value()),
      rank(std::max(own_rank, least_rank_of(parts.shape()))),
      older_(std::exchange(newest_, this)) {
  if (older_ != nullptr) older_->newer_ = this;
}

Tensor::~Tensor() {
  if (older_ != nullptr) older_->newer_ = newer_;
  if (newer_ != nullptr) {
    newer_->older_ = older_;
  } else {
    newest_ = older_;
  }
}

const Value& Tensor::real() const {
  if (is_complex) throw nb::type_error(fmt::format("this operation does not take {}", name_of(dtype())).c_str());
  return parts.re;
}

Extents Tensor::extents() const {
  Extents extents;
  for (int axis = -rank; axis < 0; ++axis) extents.push_back(static_cast<std::int64_t>(shape()[axis_of(axis)]));
  return extents;
}

nb::object wrap(Value array, int rank) { return new_array(array_class, std::move(array), {}, rank); }
nb::object wrap(Complex z, int rank) { return new_array(array_class, std::move(z.re), std::move(z.im), rank); }

nb::object as_view(nb::object array) {
  as_tensor(array)->is_view = true;
  return array;
}

Tensor* as_tensor(nb::handle object) {
  const bool is_array = object.type().is(array_class) ||
                        PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(tensor_class.ptr())) != 0;
  return is_array && nb::inst_ready(object) ? nb::inst_ptr<Tensor>(object) : nullptr;
}

std::vector<Value> all_parts_of(const std::vector<Tensor*>& arrays) {
  std::vector<Value> parts;
  for (const Tensor* array : arrays) {
    parts.push_back(array->parts.re);
    if (array->is_complex) parts.push_back(array->parts.im);
  }
  return parts;
}

void note_live_arrays() {
  constexpr std::size_t kMostNoted = 24, kMostSeen = 256;
  std::vector<detail::Node*> pending;
  const Tensor* array = Tensor::newest_;
  for (std::size_t seen = 0; array != nullptr && seen < kMostSeen && pending.size() < kMostNoted; ++seen) {
    for (const Value* part : {&array->parts.re, &array->parts.im}) {
      if (array->thread_ == std::this_thread::get_id() && detail::is_pending_variable(part->node()))
        pending.push_back(&part->node());
    }
    array = array->older_;
  }
  for (; !pending.empty(); pending.pop_back()) detail::note_assigned(*pending.back());
}

std::string describe(const Extents& extents) {
  return fmt::format("({}{})", fmt::join(extents, ", "), extents.size() == 1 ? "," : "");
}

Shape shape_of(const Extents& extents) {
  if (extents.size() > kMostAxes) {
    throw ShapeError(fmt::format("the shape {} has {} axes, but an array has at most {}", describe(extents),
                                 extents.size(), kMostAxes));
  }
  const auto from_end = [&](std::size_t k) { return k < extents.size() ? extents[extents.size() - 1 - k] : 1; };
  return {from_end(0), from_end(1), from_end(2), from_end(3)};
}

nb::class_<Tensor> bind_tensor(nb::module_& module) {
  nb::class_<Tensor> tensor(module, "Tensor", nb::is_weak_referenceable());
  tensor_class = tensor;
  module.def("set_array_class", [](nb::handle python_class) { array_class = python_class.inc_ref(); });
  module.def("share", [](nb::handle python_class, const Tensor& array) {
    return new_array(python_class, array.parts.re, array.is_complex ? std::optional(array.parts.im) : std::nullopt,
                     array.rank);
  });
  module.def("have_same_value",
             [](const Tensor& a, const Tensor& b) { return &a.parts.re.node() == &b.parts.re.node(); });
  tensor.def_prop_ro("dtype", &Tensor::dtype, "The type of the elements.")
      .def_ro("ndim", &Tensor::rank, "The number of axes, from 0 to 4.")
      .def_prop_ro(
          "size", [](const Tensor& array) { return array.shape().size(); }, "The number of elements.")
      .def_prop_ro(
          "shape", [](const Tensor& array) { return nb::tuple(nb::cast(array.extents())); },
          "The length of each axis. The last one varies fastest in memory.");
  return tensor;
}

}  // namespace steep::python
