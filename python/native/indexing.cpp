// Indexing by integers, slices, None and an ellipsis, which picks a box. python/steep/_indexing.py has the rest.
#include <fmt/format.h>

#include <steep/error.hpp>
#include <steep/range.hpp>

#include "lib/language/compose.hpp"
#include "lib/language/index_range.hpp"
#include "python/native/argument.hpp"
#include "python/native/loops.hpp"

namespace steep::python {
namespace {

/// A negative position counts from the end. An index that cannot be negative stays as it is, and so stays affine.
Value from_start(const Value& index, std::size_t extent) {
  using detail::exactly, detail::fn::add, detail::fn::cond, detail::fn::isless;
  const detail::IndexRange range = detail::range_of(index);
  if (range.low >= 0 || !detail::is_signed_integer(index.type())) return index;
  const Value wide = convert(index, Type::I64);
  Value moved = exactly(add, wide, extent);
  if (range.high < 0 && range.low >= -static_cast<std::int64_t>(extent)) return moved;
  // An index that is too far from the end stays as it is, for the error message.
  const Value counts =
      exactly(detail::fn::bit_and, exactly(isless, wide, 0), exactly(detail::fn::isgreaterequal, moved, 0));
  return exactly(cond, counts, moved, wide);
}

/// What a key picks, if that is a box.
class BoxKey {
 public:
  BoxKey(const Tensor& array, nb::handle key) : selection(array.shape(), {}), array_(array) {
    const nb::tuple entries = nb::isinstance<nb::tuple>(key) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
    int named = 0, positions = 0, ellipses = 0;
    for (const nb::handle entry : entries) {
      const bool is_slice = nb::isinstance<nb::slice>(entry), is_ellipsis = entry.is(nb::ellipsis());
      const bool is_position = !is_slice && is_one_position(entry);
      if (!is_slice && !is_position && !is_ellipsis && !entry.is_none()) return;
      named += is_slice || is_position ? 1 : 0;
      positions += is_position ? 1 : 0;
      ellipses += is_ellipsis ? 1 : 0;
    }
    // An iteration must see its own writes to single elements.
    if (named > array.rank || ellipses > 1 || (positions == array.rank && is_in_parallel_for())) return;
    axis_ = -array.rank;
    for (const nb::handle entry : entries) {
      if (entry.is_none()) {
        extents.push_back(1);
      } else if (entry.is(nb::ellipsis())) {
        take_whole(array.rank - named);
      } else if (nb::isinstance<nb::slice>(entry)) {
        take_slice(nb::borrow<nb::slice>(entry));
      } else {
        take_position(entry);
      }
    }
    take_whole(-axis_);
    is_box = true;
  }

  bool is_box = false;
  detail::Selection selection;
  Extents extents;  ///< of the result

 private:
  static bool is_one_position(nb::handle entry) {
    if (PyLong_Check(entry.ptr())) return !PyBool_Check(entry.ptr());
    const Tensor* const index = as_tensor(entry);
    return index != nullptr && index->rank == 0 && kind_of(index->dtype()) == Kind::Integer;
  }

  void take_whole(int count) {
    for (; count > 0; --count) extents.push_back(static_cast<std::int64_t>(array_.shape()[axis_of(axis_++)]));
  }

  void take_slice(const nb::slice& slice) {
    const Axis axis = axis_of(axis_++);
    const auto [first, stop, step, count] = slice.compute(array_.shape()[axis]);
    selection.box[axis] = count;
    selection.axes[detail::ordinal(axis)] = {count == 0 ? 0 : first, count <= 1 ? 1 : step, {}};
    extents.push_back(static_cast<std::int64_t>(count));
  }

  void take_position(nb::handle entry) {
    const Axis axis = axis_of(axis_);
    const auto extent = static_cast<std::int64_t>(array_.shape()[axis]);
    detail::Selection::Along& along = selection.axes[detail::ordinal(axis)];
    if (const Tensor* const index = as_tensor(entry)) {
      const Value position = from_start(index->parts.re, array_.shape()[axis]);
      std::array<detail::BoxIndex, kMostAxes> all;
      all[detail::ordinal(axis)].array = &position;
      along = detail::Selection(array_.shape(), {all[0], all[1], all[2], all[3]}).axes[detail::ordinal(axis)];
    } else if (std::int64_t at = 0; nb::try_cast(entry, at) && at >= -extent && at < extent) {
      along.first = at < 0 ? at + extent : at;
    } else {
      throw IndexError(fmt::format("the index {} is outside axis {}, which has {} positions", nb::repr(entry).c_str(),
                                   axis_ + array_.rank, extent));
    }
    selection.box[axis] = 1;
    ++axis_;
  }

  const Tensor& array_;
  int axis_ = 0;  // the next one, counted from the end
};

nb::object get_item(nb::handle_t<Tensor> self, nb::handle key) {
  const Tensor& array = *as_tensor(self);
  const BoxKey box(array, key);
  if (!box.is_box) return from_package("steep._indexing", "get_elements")(self, key);
  const Shape shape = shape_of(box.extents);
  return as_view(by_parts(array, rank_of(box.extents),
                          [&](const Value& part) { return reshape(read_box(part, box.selection), shape); }));
}

/// Whether only the statement that is running holds it.
bool is_temporary(nb::handle object) {
#if PY_VERSION_HEX >= 0x030E0000
  return PyUnstable_Object_IsUniqueReferencedTemporary(object.ptr()) != 0;
#else
  return Py_REFCNT(object.ptr()) == 1;
#endif
}

/// The values in the box's own shape, which has extent 1 where the key has a position.
Value along_box(const Value& values, const BoxKey& box) {
  const Shape shape = shape_of(box.extents);
  if (values.shape().size() == 1 || shape == box.selection.box) return values;
  return reshape(spread(values, shape), box.selection.box);
}

void set_item(nb::handle_t<Tensor> self, nb::handle key, nb::handle values) {
  Tensor& array = *as_tensor(self);
  if (array.is_view && is_temporary(self))
    throw nb::type_error(
        "this write would be lost, as a slice, a transpose or a reshape is no view; write to a[i, j] and not to "
        "a[i][j] or a.T[j, i]");
  const BoxKey box(array, key);
  if (!box.is_box) return void(from_package("steep._indexing", "set_elements")(self, key, values));
  const Argument given(values);
  require_assignable(given.checked().kind(), array.dtype());
  if (!detail::broadcasts_to(given.shape(), shape_of(box.extents))) {
    throw ShapeError(fmt::format("values of the shape {} do not broadcast to the {} that the index picks",
                                 describe(given.extents()), describe(box.extents)));
  }
  const Type type = array.parts.re.type();
  if (!array.is_complex) return write_box(array.parts.re, box.selection, along_box(given.converted(type), box));
  const Complex z = given.converted(detail::ComplexType{type});
  write_box(array.parts, box.selection, {along_box(z.re, box), along_box(z.im, box)});
}

/// Takes an integer array for each axis of a shape.
nb::object flat_index(const Extents& extents, const std::vector<const Tensor*>& indices) {
  const Shape shape = shape_of(extents);
  std::vector<Value> at;
  int rank = 0;
  for (auto index = indices.rbegin(); index != indices.rend(); ++index) {
    at.push_back(from_start((*index)->real(), shape[detail::kAxes.at(at.size())]));
    rank = std::max(rank, (*index)->rank);
  }
  const Value zero = detail::full(Type::I64, {}, 0);
  const auto along = [&](std::size_t k) { return k < at.size() ? &at[k] : &zero; };
  return wrap(at.size() == 1 ? detail::flat_index(shape, {along(0)})
                             : detail::flat_index(shape, {along(0), along(1), along(2), along(3)}),
              rank);
}

/// The values have the array's type. With `before`, which is what the elements read as, they are added.
void write_elements(Tensor& array, const Tensor& flat, const Tensor& values, const Tensor* before) {
  const auto write = [&](auto& variable, auto parts_of) {
    if (before == nullptr) return detail::write_elements(variable, flat.real(), parts_of(values));
    detail::add_to_elements(variable, flat.real(), parts_of(*before), parts_of(values));
  };
  if (array.is_complex) return write(array.parts, [](const Tensor& z) { return z.parts; });
  write(array.parts.re, [](const Tensor& x) { return x.real(); });
}

}  // namespace

void bind_indexing(nb::module_& module, nb::class_<Tensor>& tensor) {
  tensor.def("__getitem__", get_item, nb::arg("key").none());
  tensor.def("__setitem__", set_item, nb::arg("key").none(), nb::arg("value"));
  module.def("flat_index", flat_index);
  module.def("write_elements", write_elements, nb::arg(), nb::arg(), nb::arg(), nb::arg("before").none() = nb::none());
  module.def("require_assignable",
             [](nb::handle values, DType dtype) { require_assignable(Argument(values).checked().kind(), dtype); });
  module.def("may_have_fault", [](const Tensor& array) { return array.parts.re.node().may_have_fault(); });
  module.def(
      "gather",
      [](const Tensor& array, const Tensor& flat, std::optional<Edge> edge) {
        return by_parts(array, flat.rank, [&](const Value& part) { return detail::gather(part, flat.real(), edge); });
      },
      nb::arg(), nb::arg(), nb::arg("edge").none() = nb::none());
}

}  // namespace steep::python
