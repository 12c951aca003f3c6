// The frame of a map, and the parts that all frames share.
#include "jit/emit/frame.hpp"

#include <algorithm>
#include <set>

#include "core/ir/cost.hpp"
#include "jit/emit/scatter_sum.hpp"
#include "jit/emit/writes.hpp"

namespace steep::detail::jit {

Value position(KernelWriter& kernel, std::string_view name, const Value& value) {
  return kernel.code.read(cast(value, kernel.code.index_type()), name);
}

Index ramp(KernelWriter& kernel, const Value& first) { return {position(kernel, "i", first), Index::Pattern::Aligned}; }

Value in_order_of_pass(KernelWriter& kernel, const Value& task) {
  if (!kernel.program.repeats) return task;
  const Value last = kernel.signature.size("tasks") - 1;
  return position(kernel, "ordered_task", choose(kernel.signature.size("backwards"), last - task, task));
}

Value open_tasks(KernelWriter& kernel) {
  Code& code = kernel.code;
  const Value tasks = kernel.signature.size("tasks");
  if (code.target().gpu) {
    const Value task = position(kernel, "task", kernel.signature.work_item());
    code.open(If{task < tasks});
    return in_order_of_pass(kernel, task);
  }
  const Value share = kernel.signature.size("share");
  const Value first =
      position(kernel, "first_task", (kernel.signature.item.empty() ? global_id() : kernel.signature.item) * share);
  const Value end = position(kernel, "end_task", minimum(first + share, tasks));
  Value task = code.counter("task", code.index_type());
  code.open(For{task, first, task < end, task + 1});
  return task;
}

Lanes lanes_before(KernelWriter& kernel, const Index& vector, const Value& end) {
  const int width = kernel.code.target().vector_width();
  return {width, kernel.code.read(cast(minimum(end - vector.base, width), Type::I32), kernel.code.new_name("live"))};
}

unsigned cost_around(const KernelWriter& kernel, std::span<const Id> roots) {
  unsigned cost = 0;
  for (std::set<Id> pending(roots.begin(), roots.end()); !pending.empty();) {
    const Id last = pending.extract(std::prev(pending.end())).value();
    if (last == kernel.stage().tiled || kernel.program.axes(last) == 0) continue;
    cost += kernel.loads(last) ? kLoadCost : cost_of(kernel.program[last].op);
    if (!kernel.loads(last)) pending.insert(kernel.program.operands(last).begin(), kernel.program.operands(last).end());
  }
  return cost;
}

void start_loads(KernelWriter& kernel, Lowering& body) {
  constexpr std::size_t kMostInRegisters = 8;
  const std::vector<Id>& streams = kernel.stage().streams;
  for (std::size_t k = 0; k < std::min(streams.size(), kMostInRegisters) && kernel.code.target().gpu; ++k)
    body.value(streams[k]);
}

bool has_fast_version(const Target& target, const Workload& work) {
  // A larger body hides the tests, and would take twice as long to compile. One that gathers gains nothing, and
  // the helpers of a sum in steps are large.
  return work.cost <= (target.gpu ? kLightOnGpu : kLightOnCpu) && !work.gathers && !work.sums_in_steps;
}

void write_versions(KernelWriter& kernel, const Workload& work, const Value& whole, const Value& row,
                    const std::function<void(bool, bool)>& body) {
  const Target& target = kernel.code.target();
  if (!has_fast_version(target, work)) return body(false, false);
  const bool aligned = !row.empty() && (target.gpu || kernel.program.contains<prim::Random>());
  {
    const Scope fast(kernel.code, If{aligned ? whole && row % target.vector_width() == 0 : whole});
    body(true, aligned);
  }
  const Scope general(kernel.code, Else{});
  body(false, false);
}

namespace {

/// The current stage, by one work-group and an element at a time.
void write_elements_in_group(KernelWriter& kernel, const Value& count) {
  Code& code = kernel.code;
  const bool gpu = code.target().gpu;
  const Value at = code.counter("at", code.index_type()), items = gpu ? cast(group_size(), Type::I32) : Value(1);
  const Scope elements(code, For{at, gpu ? local_id() : Value(0), at < count, at + items});
  Lowering body(kernel, {}, {kernel.program, kernel.stage().domain, {{kAllAxes, {at}}}}, false);
  if (kernel.stage().writer != kNone) write_in_place(kernel, body);
  body.write(kernel.stage().stores);
}

}  // namespace

void write_tail(KernelWriter& kernel, const Value& condition) {
  Code& code = kernel.code;
  const int width = code.target().vector_width();
  ++kernel.stage_number;
  const auto write_body = [&](const Index& at, const Lanes& lanes) {
    Lowering body(kernel, lanes, {kernel.program, kernel.stage().domain, {{kAllAxes, at}}}, false);
    start_loads(kernel, body);
    body.write(kernel.stage().stores);
  };
  const Value count = kernel.signature.size("tail");
  const bool gpu = code.target().gpu;
  if (gpu) code.add(statement::Barrier{.global = true});
  const Scope guard(code, If{condition && count > 0});
  code.keep_within();
  if (kernel.stage().writer != kNone) return write_elements_in_group(kernel, count);
  const Value whole = position(kernel, "whole", count / width * width);
  {
    const Value at = code.counter("at", code.index_type());
    const Value first = gpu ? local_id() : Value(0), items = gpu ? cast(group_size(), Type::I32) : Value(1);
    const Scope vectors(code, For{at, first * width, at < whole, at + items * width, gpu ? unroll_by(4) : Unroll{}});
    write_body(ramp(kernel, at), {width});
  }
  const Scope rest(code, If{gpu ? whole < count && local_id() == 0 : whole < count});
  const Index at = ramp(kernel, whole);
  write_body(at, lanes_before(kernel, at, count));
}

void write_rider(KernelWriter& kernel, Id stage) {
  Code& code = kernel.code;
  const bool gpu = code.target().gpu;
  const Value count = kernel.signature.size("tail"), items = gpu ? cast(group_size(), Type::I32) : Value(1);
  const Value item = gpu ? kernel.signature.work_item(kernel.signature.arguments().takes_first_item) : global_id();
  const Scope guard(code, If{item < items && count > 0});
  code.keep_within();
  kernel.stage_number = stage;
  kernel.signature.of_rider = true;
  write_elements_in_group(kernel, count);
}

namespace {

struct GroupTask {
  Value task;
  Value active;  ///< false for a work item past the end, which repeats the last task
};

GroupTask task_in_square(KernelWriter& kernel) {
  const Value vectors = kernel.signature.size("vectors"), rows = kernel.signature.size("results");
  const Value squares = position(kernel, "squares", (vectors + kSquareVectors - 1) / kSquareVectors);
  const Value square = position(kernel, "square", kernel.signature.work_item(true) >> count_bits(group_size() - 1));
  kernel.first_column = position(kernel, "first_column", square % squares * (4 * kSquareVectors));
  kernel.first_row = position(kernel, "first_row", square / squares * (group_size() / kSquareVectors));
  const Value vector = position(kernel, "own_vector", kernel.first_column / 4 + local_id() % kSquareVectors);
  const Value row = position(kernel, "own_row", kernel.first_row + local_id() / kSquareVectors);
  const Value active = position(kernel, "active", vector < vectors && row < rows);
  return {position(kernel, "task", minimum(row, rows - 1) * vectors + minimum(vector, vectors - 1)), active};
}

GroupTask task_in_line(KernelWriter& kernel) {
  const Value item = kernel.signature.work_item(), tasks = kernel.signature.size("tasks");
  const Value active = position(kernel, "active", item < tasks);
  return {position(kernel, "task", minimum(cast(item, tasks.type()), tasks - 1)), active};
}

/// Opens a body that every work item runs, for its barriers.
GroupTask open_group(KernelWriter& kernel, const Workload& work) {
  GroupTask own = work.square ? task_in_square(kernel) : task_in_line(kernel);
  kernel.code.open(statement::Nested{});
  kernel.group_block = kernel.code.current();
  return own;
}

/// A work-group takes `share` tasks, so that many can add to its bins.
Value open_share_of_tasks(KernelWriter& kernel) {
  const Value share = kernel.signature.size("share");
  const Value first =
      position(kernel, "first_task", (kernel.signature.work_item() >> count_bits(group_size() - 1)) * share);
  const Value end = position(kernel, "end_task", minimum(first + share, kernel.signature.size("tasks")));
  Value task = kernel.code.counter("task", kernel.code.index_type());
  kernel.code.open(For{task, first + local_id(), task < end, task + group_size()});
  return task;
}

GroupTask open_map(KernelWriter& kernel, const Workload& work) {
  if (!kernel.sharing.reads.empty()) return open_group(kernel, work);
  if (work.sums_in_steps) return {open_sum_tasks(kernel), {}};
  if (work.has_bins) open_bins(kernel);
  return {work.has_bins && kernel.code.target().gpu ? open_share_of_tasks(kernel) : open_tasks(kernel), {}};
}

/// Whether a CPU's kernel is one flat map, whose results lie in whole vectors of memory that it does not read.
bool is_streaming_map(const KernelWriter& kernel, const Workload& work) {
  const auto is_plain = [&](Id id) {
    return size_of(kernel.program[id].op.type) >= 4 && !kernel.signature.aliased.contains(id);
  };
  const Stage& stage = kernel.stage();
  const AxisSet axes = kernel.program.axes(stage.domain);
  return !kernel.code.target().gpu && !work.single && axes != 0 && (axes & ~work.axes) == 0 &&
         kernel.signature.item.empty() && stage.writer == kNone && std::ranges::all_of(stage.stores, is_plain);
}

}  // namespace

bool grant(Wish wish, AxisSet domain, Workload& work) {
  if (wish == Wish::Rows) work.axes = StencilAxes(domain).columns;
  if (wish == Wish::SingleElements) work.single = true;
  return wish != Wish::None;
}

Wish write_map(KernelWriter& kernel, const Workload& work) {
  const Id domain = kernel.stage().domain;
  const AxisSet axes = kernel.program.axes(domain);
  const int width = work.single ? 1 : kernel.code.target().vector_width();
  const bool shares = !kernel.sharing.reads.empty();
  const GroupTask own = open_map(kernel, work);
  const bool is_patch = kernel.stage().writer != kNone && kernel.program[kernel.stage().writer].op.is<prim::Update>();
  bool divided = false, lanes_fit = true;
  const auto write_body = [&](const Lanes& lanes, const Position& at, bool aligned_rows) {
    Lowering body(kernel, lanes, at, aligned_rows);
    start_loads(kernel, body);
    std::optional<Scope> guard;
    if (shares) {
      for (const Id id : kernel.stage().stores) body.value(id);
      guard.emplace(kernel.code, If{own.active});
    }
    if (kernel.stage().writer != kNone) lanes_fit &= write_in_place(kernel, body);
    body.write(kernel.stage().stores, lanes.full() && is_streaming_map(kernel, work));
    divided |= body.locator().indexer().divided_ramp();
  };

  if (axes == 0) {
    write_body({}, {kernel.program, domain, {}}, false);
  } else {
    const bool rows = (axes & ~work.axes) != 0;
    const Value length = kernel.signature.size("length");
    Value row, vector = own.task;
    if (rows) {
      const Value vectors = kernel.signature.size("vectors");
      row = position(kernel, "row", own.task / vectors);
      vector = own.task - row * vectors;
    }
    const Value first = position(kernel, "first", vector * width);
    const auto write_version = [&](bool full, bool aligned) {
      const Index along = work.single ? Index{first} : ramp(kernel, first);
      const Position at(kernel.program, domain, {{work.axes, along}, {axes_above(work.axes), {row}}});
      write_body(full ? Lanes{width} : lanes_before(kernel, along, length), at, aligned);
    };
    if (shares || work.single) {
      write_version(work.single, false);
    } else {
      write_versions(kernel, work, first + width <= length, rows || is_patch ? length : Value{}, write_version);
    }
  }
  kernel.code.close();
  if (work.sums_in_steps) {
    close_sum_tasks(kernel);
  } else if (work.has_bins) {
    close_bins(kernel);
  }
  if (divided && work.axes == kAllAxes) return Wish::Rows;
  return lanes_fit ? Wish::None : Wish::SingleElements;
}

}  // namespace steep::detail::jit
