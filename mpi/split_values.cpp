// Values whose X axes must be the same one are joined in sets.
#include "mpi/split_values.hpp"

#include "core/ir/alignment.hpp"
#include "core/ir/loops.hpp"
#include "mpi/gradient_tape.hpp"

namespace steep::detail::mpi {
namespace {

class Search {
 public:
  SplitValues run(const Trace& body, const passes::Ends& ends) {
    Scope all = walk(body, ends);
    return take(all);
  }

 private:
  /// The set of the split values.
  static constexpr std::size_t kSplit = 0;

  struct Scope {
    std::size_t first;  ///< the number of its first instruction, among those of all scopes
    std::vector<bool> is_active;
    std::map<Id, Scope> loops = {};
  };

  Scope walk(const Trace& trace, const passes::Ends& ends) {
    const Program& program = trace.program;
    Scope scope{parents_.size(), passes::find_active(program, ends)};
    for (Id id = 0; id < program.size(); ++id) parents_.push_back(scope.first + id);
    for (Id id = 0; id < program.size(); ++id) {
      const InstructionView at{trace, id};
      const auto join_if_alike = [&](Id a, Id b) {
        if (trace.shape(a).width == trace.shape(b).width) join(scope.first + a, scope.first + b);
      };
      if (at.op().is<prim::Loop>()) scope.loops.emplace(id, walk_loop(trace, id, scope));
      if (marks_part(trace, id)) join(scope.first + id, kSplit);
      // The indices and their mask.
      if (at.op().is<prim::Check>()) join_if_alike(at.operand(1), at.operand(2));
      for (std::size_t k = 0; k < at.arity(); ++k) {
        if (keeps_columns_of(at, k)) join_if_alike(id, at.operand(k));
      }
    }
    return scope;
  }

  Scope walk_loop(const Trace& trace, Id loop, const Scope& outer) {
    const LoopView parts(trace.program, loop);
    Scope inner = walk(trace.body(loop), passes::ends_of_body(trace.program, loop, outer.is_active));
    for (Id id = 0; id < parts.body.size(); ++id) {
      const Operation& op = parts.body[id].op;
      if (op.is<prim::Parameter>())
        join(inner.first + id, outer.first + parts.arrays[op.as<prim::Parameter>().position]);
    }
    for (std::size_t k = 0; k < parts.nexts.size(); ++k)
      join(inner.first + parts.nexts[k], outer.first + parts.firsts[k]);
    for (Id id = loop + 1, end = end_of_results(trace.program, loop); id < end; ++id)
      join(outer.first + id, outer.first + parts.firsts[trace.program[id].op.as<prim::Result>().index]);
    return inner;
  }

  SplitValues take(Scope& scope) {
    SplitValues values{{}, std::move(scope.is_active), {}};
    for (Id id = 0; id < values.is_active.size(); ++id) values.is_split.push_back(root(scope.first + id) == kSplit);
    for (auto& [id, inner] : scope.loops) values.loops.emplace(id, take(inner));
    return values;
  }

  std::size_t root(std::size_t value) {
    while (parents_[value] != value) value = parents_[value] = parents_[parents_[value]];
    return value;
  }
  void join(std::size_t a, std::size_t b) {
    const std::size_t one = root(a), other = root(b);
    parents_[std::max(one, other)] = std::min(one, other);
  }

  std::vector<std::size_t> parents_{kSplit};
};

}  // namespace

SplitValues find_split_values(const Trace& body, const passes::Ends& ends) { return Search().run(body, ends); }

bool keeps_columns(const InstructionView& at) {
  const Operation& op = at.op();
  if (is_elementwise(op) || op.is<prim::Gather>() || op.is<prim::Check>() || op.is<prim::WithFault>()) return true;
  if (at.arity() == 0 || op.is<prim::Random>() || op.is<prim::Affine>()) return true;
  if (is_product(op)) return !matrix_product(op).transposes_b;
  if (op.is<prim::Update>()) return !has(op.as<prim::Update>().axes, Axis::X);
  if (at.shape(0).width != at.shape().width) return false;
  if (op.is<prim::Stack>() || op.is<prim::Unstack>()) return true;
  if (op.is<prim::Fourier>()) return op.as<prim::Fourier>().transform().axis != Axis::X;
  if (op.is<prim::Reshape>() || op.is<prim::Swap>() || op.is<prim::Wrap>() || op.is<prim::Clamp>() ||
      op.is<prim::Scan>() || op.is<prim::ShortSum>() || op.is<prim::Reduce>())
    return has(kept_axes(at, 0), Axis::X);
  if (!op.is<prim::Slice>()) return false;
  // Any other stride is transposed by flat positions.
  const auto slice = op.as<prim::Slice>();
  return slice.axis != Axis::X && (!slice.strided || (at.number(2) == -1 && at.shape(0) == at.shape()));
}

bool keeps_columns_of(const InstructionView& at, std::size_t operand) {
  if (!keeps_columns(at)) return false;
  if (at.op().is<prim::Gather>() || is_product(at.op())) return operand > 0;
  if (at.op().is<prim::Fourier>()) return operand != prim::Fourier::kTable;
  return operand == 0 || !at.op().is<prim::Check>();
}

}  // namespace steep::detail::mpi
