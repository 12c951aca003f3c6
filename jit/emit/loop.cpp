// Lowers a loop: its variables, its test and its results.
#include <algorithm>

#include "core/ir/loops.hpp"
#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

namespace {

/// Whether an instruction keeps a variable as it is where the loop's test fails.
bool freezes(const Program& program, Id id, Id mask, Id carry) {
  return program[id].op.is(fn::cond) && program.operand(id, 0) == mask && program.operand(id, 2) == carry;
}

}  // namespace

Value Lowering::start_variable(Request carry) {
  const Id loop_id = program_.loop_around(carry.first);
  const Value first =
      ask(broadcast(program_.operand(loop_id, program_[carry.first].op.as<prim::Parameter>().position), carry));
  if (first.empty()) return {};
  OpenLoop& loop = loops_.at(loop_id);
  const int width = positions_[carry.second].is_uniform() ? 1 : lanes_.width;
  Block* const before = code_.enter(loop.outside);
  const Value variable = code_.variable(code_.new_name("carried"), {first.type(), width}, first);
  loop.variables.emplace_back(carry, variable);
  // A copy, so that variables which exchange values can be assigned one after another.
  code_.enter(loop.block);
  Value at_start = code_.read(variable);
  code_.enter(before);
  return at_start;
}

Lowering::OpenLoop& Lowering::open_loop(Id loop, bool at_domain) {
  Block* const outside = code_.current();
  const std::string name = code_.new_name("pass");
  const auto opened = [&](const Value& pass) -> OpenLoop& {
    return loops_[loop] = {code_.current(), outside, code_.read(cast(pass, Type::I64)), {}};
  };
  if (program_[loop].op.as<prim::Loop>().has_test()) {
    const Value pass = code_.counter(name, Type::I64);
    code_.open(For{pass, 0, {}, pass + 1});
    return opened(pass);
  }
  const Value passes = value({program_.operands(loop).back(), number_of({program_, loop, {}})});
  std::vector<SharedRead> reads = at_domain ? kernel_.sharing.reads : std::vector<SharedRead>{};
  std::erase_if(reads, [&](const SharedRead& read) { return program_.loop_around(read.gather) != loop; });
  if (reads.empty()) {
    const Value pass = code_.counter(name, Type::I32);
    code_.open(For{pass, 0, pass < cast(passes, Type::I32), pass + 1});
    return opened(pass);
  }

  const Value strip = code_.counter(code_.new_name("strip"), Type::U32), count = cast(passes, Type::U32);
  const std::size_t length = kernel_.sharing.strip();
  code_.open(For{strip, 0, strip < count, strip + length});
  code_.add(statement::Barrier{.local = true});
  std::vector<Value> tiles(reads.size());
  for (std::size_t k = 0; k < reads.size(); ++k) tiles[k] = fetch_strip(reads[k], loop, strip, count);
  code_.add(statement::Barrier{.local = true});
  const Value steps = code_.read(cast(minimum(length, count - strip), Type::I32));
  const Value step = code_.counter(name, Type::I32);
  code_.open(For{step, 0, step < steps, step + 1, unroll_by(8)});
  for (std::size_t k = 0; k < reads.size(); ++k) read_strip(reads[k], tiles[k], step);
  return opened(cast(strip, Type::I32) + step);
}

void Lowering::write_test(Request mask) {
  const Value holds = value(mask);
  code_.break_if(!any_lane(holds));
  // A single element that is still here needs no selects. The name keeps this knowledge within the loop.
  if (holds.width() == 1) known_[mask] = code_.read(literal(true));
}

std::vector<Id> Lowering::results_computed_with(Id result) const {
  std::vector<Id> results = results_with(program_, result);
  std::erase_if(results, [&](Id id) { return kernel_.loads(id); });
  return results;
}

Value Lowering::run_loop(Request result) {
  const Id loop_id = program_.operand(result.first, 0), around = program_.loop_around(loop_id);
  const Inlined::Body& body = program_.body_of(loop_id);
  const auto carry_of = [&](Id id) { return body.begin + program_[id].op.as<prim::Result>().index; };
  Block* const parent = around == kNone ? body_ : loops_.at(around).block;
  Block* const before = code_.enter(parent);

  OpenLoop& loop = open_loop(loop_id, around == kNone && result.second == 0 && body_ == kernel_.group_block);
  const Id mask = program_[loop_id].op.as<prim::Loop>().has_test() ? body.outputs.back() : kNone;
  if (mask != kNone) write_test(broadcast(mask, result));

  const std::vector<Id> results = results_computed_with(result.first);
  for (const Id id : results) value({carry_of(id), result.second});
  // A next value may ask for more variables.
  std::vector<Value> next_values;
  std::map<Request, Value> variables;
  std::vector<std::pair<Value, Value>> kept;
  while (next_values.size() < loop.variables.size()) {
    const Request carry = loop.variables[next_values.size()].first;
    const Value variable = loop.variables[next_values.size()].second;
    const bool is_result = std::ranges::any_of(results, [&](Id id) { return carry_of(id) == carry.first; });
    const Request next = broadcast(body.outputs[carry.first - body.begin], carry);
    variables[carry] = variable;
    // In lanes that have left, only the result must keep its value. A CPU gives that a variable of its own, so that the
    // next pass does not wait for this one's test.
    const bool keeps_apart = is_result && !code_.target().gpu && variable.width() > 1;
    const bool runs_on = freezes(program_, next.first, mask, carry.first) && (!is_result || keeps_apart);
    next_values.push_back(value(runs_on ? operand(next, 1) : next));
    if (!runs_on || !is_result) continue;
    const Value holds = value(operand(next, 0));
    Block* const inside = code_.enter(loop.outside);
    const Value last = variables[carry] = code_.variable(code_.new_name("last"), variable.full_type(), variable);
    code_.enter(inside);
    kept.emplace_back(last, code_.apply(fn::cond, {holds, next_values.back(), code_.read(last)}));
  }

  for (const auto& [last, next] : kept) code_.assign(last, next);
  for (std::size_t k = 0; k < next_values.size(); ++k) code_.assign(loop.variables[k].second, next_values[k]);
  while (code_.current() != parent) code_.close();
  code_.enter(before);
  loops_.erase(loop_id);
  for (const Id id : results) known_[{id, result.second}] = variables[{carry_of(id), result.second}];
  return known_[result];
}

}  // namespace steep::detail::jit
