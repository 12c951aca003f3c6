// The rows of the function table with the standard's types, and the operators that are one such row.
// These are here and not in Python, because a loop records them by the million.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <steep/error.hpp>

#include "lib/language/compose.hpp"
#include "python/native/argument.hpp"
#include "python/native/loops.hpp"

namespace steep::python {
namespace {

/// Which types a function takes, and which it computes in.
enum class Takes : std::uint8_t {
  Numbers,  ///< A bool counts as an int32, as in C++.
  Reals,    ///< Integers count as float64.
  Ordered,  ///< Any type but the complex ones, which is kept.
  Bits,     ///< Integers and bool.
  Truths,   ///< Anything, as a bool.
};

using OnComplex = Complex (*)(Type, const detail::ComplexOperand&, const detail::ComplexOperand&);

OnComplex complex_form_of(std::string_view row) {
  if (row == "add") return detail::add;
  if (row == "subtract") return detail::subtract;
  if (row == "multiply") return detail::multiply;
  if (row == "divide") return detail::divide;
  return row == "pow" ? detail::power : nullptr;
}

/// Gives the rank of the result. The library would check this too, but its message has the axes the other way round.
int broadcast_rank(std::string_view name, std::span<const Argument> arguments) {
  int rank = 0;
  Shape shape;
  for (const Argument& argument : arguments) {
    if (argument.array() == nullptr) continue;
    rank = std::max(rank, argument.rank());
    for (const Axis axis : detail::kAxes) {
      const std::size_t extent = argument.array()->shape()[axis];
      if (shape[axis] == 1) shape[axis] = extent;
      if (extent == 1 || extent == shape[axis]) continue;
      std::vector<std::string> shapes;
      for (const Argument& each : arguments) shapes.push_back(describe(each.extents()));
      throw ShapeError(fmt::format("{}: the shapes {} do not broadcast", name, fmt::join(shapes, " and ")));
    }
  }
  return rank;
}

class Row {
 public:
  Row(std::string name, std::string_view row, Takes takes)
      : name_(std::move(name)),
        function_(&detail::find_function(row)),
        takes_(takes),
        on_complex_(complex_form_of(row)) {}

  nb::object operator()(std::span<const Argument> arguments) const {
    if (arguments.size() != function_->arity)
      throw nb::type_error(fmt::format("{} takes {} operands", name_, function_->arity).c_str());
    const DType dtype = takes_ == Takes::Truths ? DType::Bool : common_type(arguments);
    const int rank = broadcast_rank(name_, arguments);
    if (is_complex(dtype)) return on_complex(dtype, arguments, rank);
    if (takes_ == Takes::Bits && kind_of(dtype) == Kind::Real) refuse(dtype);
    if (takes_ == Takes::Truths) {
      const auto truth = [&](std::size_t k) { return arguments[k].checked().converted(Type::Bool); };
      return wrap(arguments.size() == 1 ? apply(*function_, Type::Bool, {truth(0)})
                                        : apply(*function_, Type::Bool, {truth(0), truth(1)}),
                  rank);
    }

    const Type own = takes_ == Takes::Reals && kind_of(dtype) < Kind::Real ? Type::F64 : part_of(dtype);
    const bool counts = takes_ == Takes::Numbers && own == Type::Bool;
    const Type domain = counts || function_->on(own).loop == nullptr ? detail::arithmetic_type(own) : own;
    const auto in = [&](std::size_t k) { return arguments[k].operand(own); };
    Value result = arguments.size() == 1   ? apply(*function_, domain, {in(0)})
                   : arguments.size() == 2 ? apply(*function_, domain, {in(0), in(1)})
                                           : apply(*function_, domain, {in(0), in(1), in(2)});
    // Integers of 8 and 16 bits keep their type, and wrap.
    if (domain != own && !counts && result.type() == domain) result = convert(result, own);
    return wrap(std::move(result), rank);
  }

 private:
  nb::object on_complex(DType dtype, std::span<const Argument> arguments, int rank) const {
    const Type part = part_of(dtype);
    const auto in = [&](std::size_t k) { return arguments[k].complex_operand(part); };
    if (on_complex_ != nullptr) return wrap(on_complex_(part, in(0), in(1)), rank);
    if (function_ == &detail::fn::negate)
      return by_parts(*arguments[0].array(), rank, [&](const Value& each) { return apply(*function_, part, {each}); });
    const bool is_equal = function_ == &detail::fn::isequal;
    if (!is_equal && function_->name != "isnotequal") refuse(dtype);
    const Value are_equal = detail::are_equal(part, in(0), in(1));
    return wrap(is_equal ? are_equal : detail::exactly(detail::fn::bit_not, are_equal), rank);
  }

  [[noreturn]] void refuse(DType dtype) const {
    throw nb::type_error(fmt::format("{} does not take {}", name_, name_of(dtype)).c_str());
  }

  std::string name_;
  const detail::Function* function_;
  Takes takes_;
  OnComplex on_complex_;
};

template <class... Handle>
nb::object call_row(const Row& row, Handle... operands) {
  return row(std::array{Argument(operands)...});
}

/// As an operator does it, which leaves other objects their turn.
nb::object operate(const Row& row, nb::handle a, nb::handle b) {
  const std::array arguments{Argument(a), Argument(b)};
  return arguments[0].is_valid() && arguments[1].is_valid() ? row(arguments) : nb::not_implemented();
}

/// Gives an array the result of an operation on it, in its own type.
nb::object update(nb::handle_t<Tensor> self, nb::handle result) {
  if (result.is(nb::not_implemented())) return nb::borrow(result);
  Tensor& array = *as_tensor(self);
  const Argument next(result);
  require_assignable(next.checked().kind(), array.dtype());
  // In a parallel_for, a variable holds the value of every iteration.
  if (is_in_parallel_for()) {
    array.rank = next.rank();
  } else if (next.rank() != array.rank || next.shape() != array.shape()) {
    throw ShapeError(fmt::format("an operation in place cannot change the shape {} to {}; write x = x + y",
                                 describe(array.extents()), describe(next.extents())));
  }
  if (array.is_complex) {
    assign(array.parts, next.converted(detail::ComplexType{array.parts.re.type()}));
  } else {
    assign(array.parts.re, next.converted(array.parts.re.type()));
  }
  return nb::borrow(self);
}

void bind_operator(nb::class_<Tensor>& tensor, std::string_view method, const Row& row, bool is_comparison = false) {
  const auto name = [&](std::string_view prefix) { return fmt::format("__{}{}__", prefix, method); };
  const auto other = nb::arg("other").none();
  tensor.def(name("").c_str(), [row](nb::handle self, nb::handle b) { return operate(row, self, b); }, other);
  if (is_comparison) return;
  tensor.def(name("r").c_str(), [row](nb::handle self, nb::handle a) { return operate(row, a, self); }, other);
  tensor.def(
      name("i").c_str(), [row](nb::handle_t<Tensor> self, nb::handle b) { return update(self, operate(row, self, b)); },
      other);
}

nb::object where(nb::handle test, nb::handle yes, nb::handle no) {
  const std::array arguments{Argument(test), Argument(yes), Argument(no)};
  const DType dtype = common_type(std::span(arguments).subspan(1));
  const Type part = part_of(dtype);
  const Value mask = arguments[0].checked().converted(Type::Bool);
  const int rank = broadcast_rank("where", arguments);
  if (is_complex(dtype))
    return wrap(detail::choose(part, mask, arguments[1].complex_operand(part), arguments[2].complex_operand(part)),
                rank);
  return wrap(apply(detail::fn::cond, part, {mask, arguments[1].operand(part), arguments[2].operand(part)}), rank);
}

nb::object make_complex(nb::handle re, nb::handle im) {
  const std::array parts{Argument(re), Argument(im)};
  const DType dtype = common_type(parts);
  if (is_complex(dtype)) throw nb::type_error("the parts of a complex array must be real");
  const Type part = dtype == DType::F32 ? Type::F32 : Type::F64;
  const int rank = broadcast_rank("make_complex", parts);
  return wrap(detail::make_complex(part, parts[0].operand(part), parts[1].operand(part)), rank);
}

}  // namespace

void bind_elementwise(nb::module_& module, nb::class_<Tensor>& tensor) {
  nb::enum_<Takes>(module, "Takes")
      .value("NUMBERS", Takes::Numbers)
      .value("REALS", Takes::Reals)
      .value("ORDERED", Takes::Ordered)
      .value("BITS", Takes::Bits)
      .value("TRUTHS", Takes::Truths);
  nb::class_<Row>(module, "Row")
      .def(nb::init<std::string, std::string_view, Takes>())
      .def("unary", call_row<nb::handle>)
      .def("binary", call_row<nb::handle, nb::handle>)
      .def("ternary", call_row<nb::handle, nb::handle, nb::handle>);

  bind_operator(tensor, "add", {"add", "add", Takes::Numbers});
  bind_operator(tensor, "sub", {"subtract", "subtract", Takes::Numbers});
  bind_operator(tensor, "mul", {"multiply", "multiply", Takes::Numbers});
  bind_operator(tensor, "truediv", {"divide", "divide", Takes::Reals});
  bind_operator(tensor, "eq", {"equal", "isequal", Takes::Numbers}, true);
  bind_operator(tensor, "ne", {"not_equal", "isnotequal", Takes::Numbers}, true);
  bind_operator(tensor, "lt", {"less", "isless", Takes::Numbers}, true);
  bind_operator(tensor, "le", {"less_equal", "islessequal", Takes::Numbers}, true);
  bind_operator(tensor, "gt", {"greater", "isgreater", Takes::Numbers}, true);
  bind_operator(tensor, "ge", {"greater_equal", "isgreaterequal", Takes::Numbers}, true);
  tensor.def("__neg__", [row = Row("negative", "negate", Takes::Numbers)](nb::handle x) { return call_row(row, x); });
  tensor.def("__invert__",
             [row = Row("bitwise_invert", "not", Takes::Bits)](nb::handle x) { return call_row(row, x); });

  module.def("update", update).def("where", where).def("make_complex", make_complex);
  module.def("convert", [](nb::handle x, DType dtype) { return converted(Argument(x).checked(), dtype); });
  module.def("part", [](const Tensor& z, bool is_imaginary) {
    return as_view(wrap(is_imaginary ? z.parts.im : z.parts.re, z.rank));
  });
  module.def("apply_complex",
             [](std::string_view name, const Tensor& z) { return wrap(apply_complex(name, z.parts), z.rank); });
  module.def("promote", [](DType a, DType b) { return promote(a, b); });
  module.def("common_type", [](const nb::args& operands) {
    return common_type(std::vector<Argument>(operands.begin(), operands.end()));
  });
}

}  // namespace steep::python
