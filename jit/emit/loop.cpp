// Lowers a loop: its variables, its test and its results.
#include <algorithm>

#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

namespace {

/// Whether an instruction keeps a variable as it is where the loop's test fails.
bool freezes(const Program& program, Id id, Id test, Id carry) {
  static const Function& cond = find_function("cond");
  const auto& [op, shape, in] = program[id];
  return test != kNone && op.kind == Kind::Function && &op.function() == &cond && in[0] == program[test].in[1] &&
         in[2] == carry;
}

}  // namespace

Value Lowering::start_variable(Request carry, const Value& first) {
  OpenLoop& loop = loops_.at(program_[carry.first].in[0]);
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
  if (program_[loop].op.arity == 0) {
    const Value pass = code_.counter(name, Type::I64);
    code_.open(For{pass, 0, {}, pass + 1});
    return opened(pass);
  }
  const Value passes = value({program_[loop].in[0], number_of({program_, loop, {}})});
  std::vector<SharedRead> reads = at_domain ? kernel_.sharing.reads : std::vector<SharedRead>{};
  std::erase_if(reads, [&](const SharedRead& read) { return kernel_.fusion.loops.innermost[read.gather] != loop; });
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

void Lowering::write_test(Id test, std::size_t position) {
  const Id mask = program_[test].in[1];
  const Request request{mask, number_of(locator_.broadcast(positions_[position], program_.axes(mask)))};
  const Value holds = value(request);
  code_.break_if(!any_lane(holds));
  // A single element that is still here needs no selects. The name keeps this knowledge within the loop.
  if (holds.width() == 1) known_[request] = code_.read(literal(true));
}

Value Lowering::run_loop(Request exit) {
  const Loops& loops = kernel_.fusion.loops;
  const Id loop_id = loop_of_exit(program_, exit.first);
  const Id around = loops.innermost[exit.first];
  Block* const before = code_.current();
  Block* const parent = around == kNone ? body_ : loops_.at(around).block;

  code_.enter(parent);
  OpenLoop& loop = open_loop(loop_id, around == kNone && exit.second == 0 && body_ == kernel_.group_block);
  const Id test = loops.test_of(program_, loop_id);
  if (test != kNone) write_test(test, exit.second);

  std::vector<Id> exits;
  for (Id id = loops.partner[loop_id] + 1; id < program_.size() && program_[id].op.kind == Kind::Exit; ++id) {
    const bool loaded = kernel_.fusion.loads(program_, kernel_.stage_number, id);
    if (program_[id].shape == program_[exit.first].shape && !loaded) exits.push_back(id);
  }
  for (const Id id : exits) value({program_[id].in[0], exit.second});
  std::vector<Value> next_values;
  while (next_values.size() < loop.variables.size()) {
    const Id carry = loop.variables[next_values.size()].first.first;
    const std::size_t position = loop.variables[next_values.size()].first.second;
    const bool is_result = std::ranges::any_of(exits, [&](Id id) { return program_[id].in[0] == carry; });
    const Request next = operand({loops.partner[carry], position}, 1);
    // A variable that only the loop reads need not keep its value in lanes that have left.
    next_values.push_back(value(!is_result && freezes(program_, next.first, test, carry) ? operand(next, 1) : next));
  }

  std::map<Request, Value> results;
  for (std::size_t k = 0; k < next_values.size(); ++k) {
    const auto& [carry, variable] = loop.variables[k];
    code_.assign(variable, next_values[k]);
    results[carry] = variable;
  }
  while (code_.current() != parent) code_.close();
  code_.enter(before);
  loops_.erase(loop_id);
  for (const Id id : exits) known_[{id, exit.second}] = results[{program_[id].in[0], exit.second}];
  return known_[exit];
}

}  // namespace steep::detail::jit
