// Each value gets the axes along which it comes from the kernel's own work. A work item has only its own position along
// those, so an operation that reads others rules the axis out.
//
//     %1 = parameter, a carry of paths x rates          its own along X and Y
//     %2 = cumsum %1 along Y                            rules out Y
//     %3 = slice %matrix along X, at the counter        rules out nothing, since any work item can read %matrix
//
// What is stored depends on the axes, so the walk is repeated until they stay the same.
#include "jit/plan/independent.hpp"

#include <algorithm>

#include "core/ir/alignment.hpp"
#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"
#include "jit/plan/store.hpp"

namespace steep::detail::jit {
namespace {

// About half of a GPU's registers.
constexpr std::size_t kMostPrivateElements = 128;
// What all the arrays that one pass computes may have together. More would spill, and take far longer to compile.
constexpr std::size_t kMostPrivateInPass = 256;
// Registers need unrolled loops. The driver takes a few seconds to compile this much work.
constexpr double kMostUnrolledWork = 1 << 15;

/// Where a value comes from.
struct Origin {
  bool is_inside = false;    ///< it needs something that the kernel stores
  AxisSet axes = 0;          ///< along which that is long
  bool is_subtrees = false;  ///< all work items write to it, and so none may read it
};

class Walk {
 public:
  Walk(const Shape& grid, AxisSet axes) : grid_(grid), found_{axes} {}

  /// A trace that is walked, with what is the same for all its instructions.
  struct Level {
    const Trace& trace;
    std::vector<std::uint32_t> path;
    std::vector<Origin> parameters;
    std::vector<bool> computed, stored;  ///< by the kernel
    double times;
  };

  void walk(const Level& level) {
    const Program& program = level.trace.program;
    std::vector<Origin> sources(program.size());
    double cost = 0, elements = 0, sweeps = 0;
    std::size_t small_elements = 0;
    for (Id id = 0; id < program.size(); ++id) {
      if (!level.computed[id]) continue;
      const InstructionView at{level.trace, id};
      if (holds_subtrees(at)) {
        sources[id] = subtrees(level, at, sources);
        continue;
      }
      sources[id] = source_of(level, at, sources);
      cost += cost_of(at.op());
      if (program[id].has_body()) walk_body(level, id, sources);
      if (!level.stored[id] || program[id].has_body() || at.op().role() == Role::Given) continue;
      sources[id] = stored(at.shape());
      if (at.op().is<prim::Blank>() || is_result_of_replay(at.op())) continue;
      const Shape& walked = sweep(at);
      // A small update of a value that is still being computed fuses with it, and so takes a sweep of the whole array.
      const bool is_fused = at.op().is<prim::Update>() && level.computed[at.operand(0)] && !level.stored[at.operand(0)];
      elements += static_cast<double>(inner_size(is_fused ? at.shape() : walked));
      ++sweeps;
      if (const std::size_t own = inner_size(at.shape()); own <= kMostPrivateElements) small_elements += own;
    }
    if (!level.path.empty()) most_in_pass_ = std::max(most_in_pass_, small_elements);
    found_.sweeps += level.times * sweeps;
    const double work = elements * cost / std::max(sweeps, 1.0);
    found_.work += level.times * work;
    unrolled_work_ += work;
    for (std::uint32_t number = 0; number < level.trace.bindings.shapes.size(); ++number)
      shapes_.emplace_back(Binding{level.path, number}, level.trace.bindings.shapes[number]);
  }

  bool is_possible() const { return is_possible_ && (!found_.reduces_paths || found_.axes != 0); }
  AxisSet axes() const { return found_.axes; }

  Independence finish(bool gpu, int vector_width) {
    // A draw comes four at a time.
    const bool wants_vectors = !gpu || draws_for_each_element_;
    found_.width = found_.axes != 0 && wants_vectors ? vector_width : 1;
    // The extent of an array that is written pass by pass is often the number of passes, which must build nothing.
    const auto is_private = [&](const Shape& shape) {
      return gpu && most_in_pass_ <= kMostPrivateInPass && unrolled_work_ <= kMostUnrolledWork &&
             inner_size(shape) * static_cast<std::size_t>(found_.width) <= kMostPrivateElements &&
             std::ranges::count(patched_, shape) == 0;
    };
    for (const auto& [binding, shape] : shapes_) {
      if (is_private(shape) && std::ranges::count(swept_, shape) != 0)
        found_.known.shapes.emplace(binding, reduced(shape, found_.axes));
    }
    for (const auto& [binding, number, viewed] : starts_) {
      if (is_private(viewed)) found_.known.numbers.emplace(binding, number);
    }
    const auto needs_argument = [&](const Shape& shape) { return inner_size(shape) > 1 && !is_private(shape); };
    found_.arrays = shared_arrays_ + static_cast<std::size_t>(std::ranges::count_if(held_, needs_argument));
    return std::move(found_);
  }

 private:
  struct Start {
    Binding binding;
    std::uint64_t number;
    Shape viewed;
  };

  static bool is_result_of_replay(const Operation& op) { return op.is<prim::Result>() && is_materialised(op); }

  std::size_t inner_size(const Shape& shape) const { return extent_of(shape, kAllAxes ^ found_.axes); }
  void rule_out(unsigned axes) { found_.axes &= static_cast<AxisSet>(~axes); }

  void require_grid(const Shape& shape) {
    for (const Axis axis : kAxes) {
      if (shape[axis] != 1 && shape[axis] != grid_[axis]) rule_out(only(axis));
    }
  }

  Origin stored(const Shape& shape) {
    require_grid(shape);
    swept_.push_back(shape);
    held_.push_back(shape);
    return {true, long_axes(shape)};
  }

  /// Whether it is a row of subtrees, or such rows in a loop or after it.
  static bool holds_subtrees(const InstructionView& at) {
    const Program& program = at.trace.program;
    if (!program.contains<prim::Subtrees>()) return false;
    const auto is_update = [](const Program& own, Id id) {
      return own[id].op.is<prim::Update>() && own[own.operand(id, 1)].op.is<prim::Subtrees>();
    };
    if (!at.op().is<prim::Result>()) return at.op().is<prim::Subtrees>() || is_update(program, at.id);
    const Program& body = program.body(at.operand(0));
    return is_update(body, body.outputs[at.op().as<prim::Result>().index]);
  }

  Origin subtrees(const Level& level, const InstructionView& at, const std::vector<Origin>& sources) {
    rule_out(all_but(Axis::X));
    found_.reduces_paths = true;
    if (at.op().is<prim::Subtrees>()) {
      if (level.stored[at.id] || sources[at.operand(0)].is_subtrees || at.shape(0).width != grid_.width)
        is_possible_ = false;
      // The rows, and on a CPU their running state.
      shared_arrays_ += 2;
    }
    return {.is_inside = true, .is_subtrees = true};
  }

  Origin source_of(const Level& level, const InstructionView& at, const std::vector<Origin>& sources) {
    const Operation& op = at.op();
    if (op.is<prim::Parameter>()) return level.parameters[op.as<prim::Parameter>().position];
    if (op.is<prim::Scatter>() || op.is<prim::MatMul>() || op.is<prim::Fourier>() || op.role() == Role::Library)
      is_possible_ = false;
    draws_for_each_element_ |= op.is<prim::Random>() && inner_size(at.shape()) > 1;
    Origin own;
    for (std::size_t k = 0; k < at.arity(); ++k) {
      const Origin& from = sources[at.operand(k)];
      own = {own.is_inside || from.is_inside, static_cast<AxisSet>(own.axes | from.axes)};
      if (from.is_subtrees) is_possible_ = false;
      if (op.role() != Role::Control) rule_out(from.axes & ~kept_axes(at, k));
      // A kernel takes a sparse matrix only as its argument.
      if (op.is<prim::Sparse>() && k > 0 && from.is_inside) is_possible_ = false;
    }
    if (op.is<prim::Reshape>() && (own.axes & found_.axes) != 0)
      found_.known.kept_by_reshape.emplace(Binding{level.path, at.id}, own.axes & found_.axes);
    if (own.is_inside) note_starts(level, at);
    if (!op.is<prim::Loop>()) own.axes &= long_axes(at.shape());
    return own;
  }

  /// A register can only be named by a number that is known.
  void note_starts(const Level& level, const InstructionView& at) {
    const bool is_update = at.op().is<prim::Update>();
    if (!is_update && at.op().role() != Role::View) return;
    for (std::size_t k = is_update ? prim::Update::kFirstStart : 1; k < at.arity(); ++k) {
      if (!at.number(k) || at.size(k) != 1) continue;
      const Id start = at.operand(k);
      starts_.push_back({{level.path, start}, level.trace.bindings.values[start], at.shape(0)});
    }
  }

  /// Gives the shape that is walked to store an instruction.
  const Shape& sweep(const InstructionView& at) {
    const Operation& op = at.op();
    const bool is_patch = may_write_in_place(at.trace.program, at.id);
    if (!is_patch && !is_materialised(op)) return at.shape();
    const std::size_t walked = is_patch ? 1 : 0;
    const Shape& domain = at.shape(walked);
    rule_out((long_axes(domain) | long_axes(at.shape())) & ~kept_axes(at, walked));
    if (is_patch) {
      patched_.push_back(at.shape(0));
    } else {
      swept_.push_back(at.shape(0));
    }
    const AxisSet line = op.is<prim::Reduce>() ? op.as<prim::Reduce>().axes
                         : op.is<prim::Scan>() ? only(op.as<prim::Scan>().axis)
                                               : 0;
    if (extent_of(domain, line) > kLongestLine) is_possible_ = false;
    return domain;
  }

  void walk_body(const Level& outer, Id loop, const std::vector<Origin>& sources) {
    const LoopView parts(outer.trace.program, loop);
    const Trace body = outer.trace.body(loop);
    const bool is_replayed = parts.attributes.is_replayed();
    const std::optional<std::int64_t> count =
        parts.test == kNone ? InstructionView{outer.trace, loop}.number(parts.arrays.size()) : kAssumedPasses;
    if (is_replayed && !count) is_possible_ = false;

    Level inner{body,
                outer.path,
                {},
                std::vector(body.program.size(), true),
                is_replayed ? choose_stored(body.program, true, found_.axes) : std::vector(body.program.size(), false),
                outer.times * static_cast<double>(count.value_or(kAssumedPasses))};
    inner.path.push_back(outer.trace.program[loop].body);
    for (std::size_t k = 0; k < parts.firsts.size(); ++k) {
      const bool is_shared = holds_subtrees({body, parts.nexts[k]});
      if (is_shared && (sources[parts.firsts[k]].is_inside || !outer.path.empty())) is_possible_ = false;
      inner.parameters.push_back(is_replayed && !is_shared ? stored(outer.trace.shape(parts.firsts[k]))
                                                           : sources[loop]);
    }
    for (const Id capture : parts.captures) inner.parameters.push_back(sources[capture]);
    walk(inner);
  }

  Shape grid_;
  Independence found_;
  bool is_possible_ = true, draws_for_each_element_ = false;
  double unrolled_work_ = 0;
  std::size_t shared_arrays_ = 0, most_in_pass_ = 0;
  std::vector<Shape> held_, swept_, patched_;
  std::vector<std::pair<Binding, Shape>> shapes_;
  std::vector<Start> starts_;
};

Walk::Level level_of(const Trace& trace, const Fusion& fusion, std::span<const Id> stages) {
  const Program& program = trace.program;
  Walk::Level level{trace, {}, {}, std::vector(program.size(), false), std::vector(program.size(), false), 1};
  for (Id id = program.size(); id-- > 0;) {
    level.stored[id] = std::ranges::count(stages, fusion.stage_of[id]) != 0;
    level.computed[id] = level.computed[id] || level.stored[id];
    if (!level.computed[id]) continue;
    for (const Id operand : program.operands(id)) {
      if (fusion.stage_of[operand] == kNone && !program[operand].op.is<prim::Input>()) level.computed[operand] = true;
    }
  }
  return level;
}

}  // namespace

std::optional<Independence> find_independence(const Trace& trace, const Nest& nest, std::span<const Id> stages,
                                              const Shape& grid, bool gpu, int vector_width) {
  if (std::ranges::any_of(stages, [&](Id number) { return nest.fusion.stages[number].tiled != kNone; })) return {};
  const Walk::Level level = level_of(trace, nest.fusion, stages);
  for (AxisSet axes = long_axes(grid);;) {
    Walk walk(grid, axes);
    walk.walk(level);
    if (!walk.is_possible()) return {};
    if (walk.axes() == axes) return walk.finish(gpu, vector_width);
    axes = walk.axes();
  }
}

}  // namespace steep::detail::jit
