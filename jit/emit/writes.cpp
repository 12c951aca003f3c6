// A patch stores at the values' own position plus its start. A scatter calls a helper of jit/source/cl.
#include "jit/emit/writes.hpp"

#include "jit/emit/scatter_sum.hpp"

namespace steep::detail::jit {
namespace {

Value target_of(KernelWriter& kernel) { return kernel.signature.array(kernel.stage().writer, true); }

void call(KernelWriter& kernel, std::string helper, int width, std::vector<Value> arguments) {
  const ValueType instance{kernel.program[kernel.stage().writer].op.type, width, Space::Global};
  kernel.code.add(statement::Call{call_helper(std::move(helper), instance, {}, std::move(arguments))});
}

bool write_patch(KernelWriter& kernel, Lowering& body, prim::Update update) {
  Code& code = kernel.code;
  const PatchPlace place = place_of_patch(kernel, body);
  const Index at = body.locator().flat(place.position);
  if (at.has_offsets()) return false;

  Value written = body.value(kernel.stage().domain);
  const Scope inside(code, If{place.is_inside});
  if (update.combine == Combine::Add)
    written = code.apply(fn::add, {code.read(load(target_of(kernel), at, body.lanes())), written});
  code.store(target_of(kernel), at, body.lanes(), written);
  return true;
}

void write_scatter(KernelWriter& kernel, Lowering& body, prim::Scatter scatter) {
  const Id id = kernel.stage().writer, values = kernel.program.operand(id, 2);
  const int width = body.lanes().width;
  const Value positions = body.value(kernel.stage().domain);
  Value written = kernel.program.axes(values) == 0 ? body.number(values) : body.value(values);
  // A mask is stored as 0 or 1.
  if (written.type() == Type::Bool) written = kernel.code.convert(written, Type::I32);
  if (sums_in_steps(kernel.program[id].op, kernel.code.target()))
    return write_sum_values(kernel, widened(positions, width), widened(written, width), body.lanes());
  std::vector<Value> arguments{target_of(kernel), kernel.signature.size("targets"), widened(positions, width),
                               widened(written, width), body.lanes().count()};
  if (scatter.addition == Addition::Distinct) return call(kernel, "scatter_add_distinct", width, std::move(arguments));
  if (scatter.combine == Combine::Add)
    arguments.insert(arguments.end(), {kernel.bins, kernel.signature.size("bins"), kernel.signature.size("items")});
  constexpr std::array kHelpers{"scatter_replace", "scatter_add", "scatter_max", "scatter_fill"};
  call(kernel, kHelpers[static_cast<std::size_t>(scatter.combine)], width, std::move(arguments));
}

}  // namespace

PatchPlace place_of_patch(KernelWriter& kernel, Lowering& body) {
  const Id id = kernel.stage().writer, values = kernel.stage().domain;
  const auto update = kernel.program[id].op.as<prim::Update>();
  Locator& locator = body.locator();
  const auto start = [&](Axis axis) {
    const Id operand = kernel.program.operand(id, update.start_operand(axis));
    return kernel.code.convert(body.number(operand), kernel.code.index_type());
  };
  Position position = locator.moved(body.domain(), id, update.axes, [&](Axis axis) {
    return locator.indexer().add(locator.coordinate(body.domain(), axis), {start(axis)});
  });
  Value is_inside = 1;
  for (const Axis axis : kAxes) {
    if (!has(update.axes, axis)) continue;
    const Value room = kernel.signature.extent(id, axis) - kernel.signature.extent(values, axis);
    is_inside = is_inside && start(axis) >= 0 && start(axis) <= room;
  }
  return {std::move(position), kernel.code.let(is_inside)};
}

bool write_in_place(KernelWriter& kernel, Lowering& body) {
  const Operation& op = kernel.program[kernel.stage().writer].op;
  if (op.is<prim::Update>()) return write_patch(kernel, body, op.as<prim::Update>());
  write_scatter(kernel, body, op.as<prim::Scatter>());
  return true;
}

void open_bins(KernelWriter& kernel) {
  Code& code = kernel.code;
  const bool gpu = code.target().gpu;
  kernel.bins = code.array("own_bins", {kernel.program[kernel.stage().writer].op.type}, most_bins(code.target()),
                           gpu ? Space::Local : Space::Private);
  call(kernel, "clear_bins", 1, {kernel.bins, kernel.signature.size("bins")});
  if (gpu) code.add(statement::Barrier{.local = true});
}

void close_bins(KernelWriter& kernel) {
  if (kernel.code.target().gpu) kernel.code.add(statement::Barrier{.local = true});
  call(kernel, "add_bins", 1, {target_of(kernel), kernel.bins, kernel.signature.size("bins")});
}

}  // namespace steep::detail::jit
