// Both modes share one rule for each operation. Here the rule is written for stand-ins of its operands' tangents, and
// what is linear in those is then transposed, last instruction first. Only the slopes and the transposes stay in use.
//
//     %2 = sin %1         %3 = blank                the stand-in
//                         %4 = cos %1
//                         %5 = times %4 %3          the rule's result, which nothing reads
//                         %6 = scaled %4 %bar2      its transpose: a term of the cotangent of %1
#include "core/passes/derivatives/backward.hpp"

#include <algorithm>

#include "core/passes/derivatives/forward.hpp"

namespace steep::detail::passes {

Backward::Backward(Rewriter& values, const std::vector<bool>& active, std::optional<LoopBody> loop)
    : values_(values),
      out_(values.out()),
      program_(values.from.program),
      active_(active),
      loop_(std::move(loop)),
      follows_from_captured_(program_.size()) {
  const auto follows = [&](Id operand) { return !active_[operand] || follows_from_captured_[operand]; };
  for (Id id = 0; id < program_.size() && loop_; ++id) {
    follows_from_captured_[id] = is_captured(id) || (program_[id].op.is<prim::Elementwise>() &&
                                                     std::ranges::all_of(program_.operands(id), follows));
  }
}

Cotangent& Backward::of(Id value) {
  return cotangents_.try_emplace(value, values_.from.type(value), values_.from.shape(value)).first->second;
}

bool Backward::is_captured(Id value) const {
  const Operation& op = program_[value].op;
  return loop_ && op.is<prim::Parameter>() && op.as<prim::Parameter>().position >= loop_->carries;
}

void Backward::start_sum(Id value, const Shape& shape) {
  if (!loop_ || !is_captured(value) || std::ranges::count(started_, std::pair(value, shape)) != 0) return;
  const Id so_far = loop_->sum_so_far(value, shape);
  started_.emplace_back(value, shape);
  of(value).add(out_, so_far);
}

void Backward::add(Id value, const Term& term) {
  if (!active_[value] || hands_on(value, term)) return;
  const Shape& own = values_.from.shape(value);
  if (!std::holds_alternative<Id>(term)) {
    start_sum(value, own);
    return std::visit([&](const auto& sparse) { of(value).add(out_, sparse); }, term);
  }
  Id dense = std::get<Id>(term);
  if (loop_ && is_captured(value) && !loop_->may_keep(out_.shape(dense))) dense = summed_to(out_, dense, own);
  start_sum(value, out_.shape(dense));
  of(value).add(out_, dense);
}

Id Backward::take(Id value, const Shape& shape) {
  if (loop_ && (shape == values_.from.shape(value) || loop_->may_keep(shape))) start_sum(value, shape);
  return of(value).take(out_, shape);
}

/// A box or some positions of a view go straight to its source. Otherwise they would cost as much as the whole view.
bool Backward::hands_on(Id value, Term term) {
  const InstructionView at{values_.from, value};
  if (std::holds_alternative<Id>(term) || at.arity() == 0) return false;
  const bool is_copy = at.op().is(fn::copy) && at.shape(0) == at.shape();
  if (auto* const box = std::get_if<BoxTerm>(&term); box != nullptr && !is_copy) {
    if (at.op().is<prim::Slice>() && !at.op().as<prim::Slice>().strided) {
      Id& start = box->starts[ordinal(at.op().as<prim::Slice>().axis)];
      const Id offset = values_[at.operand(1)];
      start = start == kNone ? offset : out_.call(fn::add, {start, out_.convert(offset, Type::I64)});
    } else if (at.op().is<prim::Clamp>()) {
      // A concat widens its first part so, and reads only that part.
      const Axis axis = at.op().as<prim::Clamp>().axis;
      const Id start = box->starts[ordinal(axis)];
      const bool is_first_part = start != kNone && out_.op(start).is<prim::Constant>() &&
                                 out_.trace.bindings.values[start] == 0 && out_.shape(box->values) == at.shape(0);
      if (at.number(1) != 0 || !is_first_part) return false;
      const Id values = box->values;  // The assignment destroys the box.
      term = values;
    } else {
      return false;
    }
  } else if (!is_copy && !at.op().is<prim::Reshape>()) {
    return false;
  }
  add(at.operand(0), term);
  return true;
}

/// In a loop, a sum over the paths in each pass would tie them together. So the sum is put off, as long as that does
/// not multiply the number of such sums.
bool Backward::passes_unsummed(Id id) const {
  if (!loop_ || !program_[id].op.is<prim::Elementwise>()) return false;
  return follows_from_captured_[id] ||
         std::ranges::count_if(program_.operands(id), [&](Id operand) { return bool{active_[operand]}; }) == 1;
}

void Backward::pull_through(Id id) {
  const auto found = cotangents_.find(id);
  if (found == cotangents_.end() || program_[id].op.is<prim::Parameter>()) return;
  const std::vector<Id> seeds = passes_unsummed(id) ? found->second.terms() : std::vector{found->second.total(out_)};
  cotangents_.erase(found);

  const Id first = out_.trace.program.size();
  const std::span<const Id> operands = program_.operands(id);
  std::vector<Id> stand_ins;
  for (const Id operand : operands) {
    const Operation blank(prim::Blank{}, values_.from.type(operand));
    stand_ins.push_back(active_[operand] ? out_.add(blank, values_.from.shape(operand)) : kNone);
  }
  if (loop_ && std::ranges::count(loop_->fresh_writes, id) != 0) {
    add(operands[0], seeds[0]);
    stand_ins[0] = kNone;
  }
  const Id first_of_rule = out_.trace.program.size();
  Algebra algebra(out_);
  const Id tangent = tangent_of(program_[id].op, {out_, values_[id], values_.operands(id), stand_ins, algebra});
  if (tangent != kNone) transpose_rule(id, {stand_ins, first, first_of_rule, tangent}, seeds);
}

void Backward::transpose_rule(Id id, const WrittenRule& rule, std::span<const Id> seeds) {
  const std::span<const Id> operands = program_.operands(id), stand_ins = rule.stand_ins;
  const Id first = rule.first_stand_in, first_of_rule = rule.first_instruction;

  // An instruction of the rule is linear if it follows from a stand-in. Only those get a cotangent; the rest are
  // slopes.
  const Id end = out_.trace.program.size();
  std::vector<std::optional<Cotangent>> own(end - first_of_rule);
  const auto is_linear = [&](Id at) { return at >= first && (at < first_of_rule || own[at - first_of_rule]); };
  for (Id at = first_of_rule; at < end; ++at) {
    if (std::ranges::any_of(out_.trace.program.operands(at), is_linear))
      own[at - first_of_rule].emplace(out_.type(at), out_.shape(at));
  }
  const auto give = [&](Id at, const Term& term) {
    if (at < first_of_rule) {
      add(operands[static_cast<std::size_t>(std::ranges::find(stand_ins, at) - stand_ins.begin())], term);
    } else if (std::optional<Cotangent>& sum = own[at - first_of_rule]) {
      std::visit([&](const auto& each) { sum->add(out_, each); }, term);
    }
  };

  for (const Id seed : seeds) give(rule.tangent, seed);
  for (Id at = end; at-- > first_of_rule;) {
    const std::optional<Cotangent>& sum = own[at - first_of_rule];
    if (!sum || sum->terms().empty()) continue;
    for (const Id term : out_.op(at).is<prim::Elementwise>() ? sum->terms() : std::vector{sum->total(out_)}) {
      // A write's values come before its base, which may then be changed in place.
      for (std::size_t k = out_.trace.program[at].arity; k-- > 0;) {
        const Id operand = out_.trace.program.operand(at, k);
        if (is_linear(operand)) give(operand, transposed(out_, at, k, term));
      }
    }
  }
}

}  // namespace steep::detail::passes
