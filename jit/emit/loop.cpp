// Lowers a loop: its variables, its test and its results.
#include <fmt/format.h>

#include <algorithm>

#include "jit/emit/lower.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {

namespace {

/// Whether an instruction keeps a variable as it is where the loop's test fails.
bool freezes(const Program& program, Id id, Id test, Id carry) {
  const auto& [op, shape, in] = program[id];
  return test != kNone && op.kind == Kind::Function && op.function().name == "cond" && in[0] == program[test].in[1] &&
         in[2] == carry;
}

}  // namespace

Term Lowering::start_variable(Request carry, const Term& first) {
  OpenLoop& loop = loops_.at(program_[carry.first].in[0]);
  const int width = positions_[carry.second].is_uniform() ? 1 : lanes_.width;
  const std::string name = code_.new_name("carried");
  Code::add_line(*loop.outside, fmt::format("{} {} = {};", cl_type(first.type, width), name, first.widened(width)));
  loop.variables.emplace_back(carry, name);
  // A copy, so that variables which exchange values can be assigned one after another.
  Block* const before = code_.current();
  code_.enter(loop.block);
  Term at_start = code_.read(first.type, width, name);
  code_.enter(before);
  return at_start;
}

Lowering::OpenLoop& Lowering::open_loop(Id loop, bool at_domain) {
  Block* const outside = code_.current();
  const std::string counter = code_.new_name("pass");
  const auto opened = [&](const std::string& pass) -> OpenLoop& {
    return loops_[loop] = {code_.current(), outside, code_.read(Type::I64, 1, pass), {}};
  };
  if (program_[loop].op.arity == 0) {
    code_.open(fmt::format("for (long {0} = 0;; ++{0})", counter));
    return opened(counter);
  }
  const Term passes = value({program_[loop].in[0], number_of({program_, loop, {}})});
  std::vector<SharedRead> reads = at_domain ? kernel_.sharing.reads : std::vector<SharedRead>{};
  std::erase_if(reads, [&](const SharedRead& read) { return kernel_.fusion.loops.innermost[read.gather] != loop; });
  if (reads.empty()) {
    code_.open(fmt::format("for (int {0} = 0; {0} < (int){1}; ++{0})", counter, passes.text));
    return opened(counter);
  }

  const std::string strip = code_.new_name("strip");
  const std::size_t length = kernel_.sharing.strip();
  code_.open(fmt::format("for (uint {0} = 0; {0} < (uint){1}; {0} += {2})", strip, passes.text, length));
  code_.line("barrier(CLK_LOCAL_MEM_FENCE);");
  std::vector<std::string> tiles(reads.size());
  for (std::size_t k = 0; k < reads.size(); ++k) tiles[k] = fetch_strip(reads[k], loop, strip, passes);
  code_.line("barrier(CLK_LOCAL_MEM_FENCE);");
  const Term steps = code_.read(Type::I32, 1, fmt::format("min({}U, (uint){} - {})", length, passes.text, strip));
  code_.open(fmt::format("_Pragma(\"unroll 8\") for (int {0} = 0; {0} < {1}; ++{0})", counter, steps.text));
  for (std::size_t k = 0; k < reads.size(); ++k) read_strip(reads[k], tiles[k], counter);
  return opened(fmt::format("(int){} + {}", strip, counter));
}

void Lowering::write_test(Id test, std::size_t position) {
  const Id mask = program_[test].in[1];
  const Request request{mask, number_of(locator_.broadcast(positions_[position], program_.axes(mask)))};
  const Term holds = value(request);
  code_.line(fmt::format("if (!steep_any_{}({})) break;", cl_type(Type::Bool, holds.width), holds.text));
  // A single element that is still here needs no selects.
  if (holds.width == 1) known_[request] = {"(-1)", Type::Bool, 1, code_.current()};
}

Term Lowering::run_loop(Request exit) {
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
  std::vector<Term> next_values;
  while (next_values.size() < loop.variables.size()) {
    const Id carry = loop.variables[next_values.size()].first.first;
    const std::size_t position = loop.variables[next_values.size()].first.second;
    const bool is_result = std::ranges::any_of(exits, [&](Id id) { return program_[id].in[0] == carry; });
    const Request next = operand({loops.partner[carry], position}, 1);
    // A variable that only the loop reads need not keep its value in lanes that have left.
    next_values.push_back(value(!is_result && freezes(program_, next.first, test, carry) ? operand(next, 1) : next));
  }

  std::map<Request, Term> results;
  for (std::size_t k = 0; k < next_values.size(); ++k) {
    const auto& [carry, name] = loop.variables[k];
    const Term& at_start = known_[carry];
    code_.line(fmt::format("{} = {};", name, next_values[k].widened(at_start.width)));
    results[carry] = {name, at_start.type, at_start.width, parent};
  }
  while (code_.current() != parent) code_.close();
  code_.enter(before);
  loops_.erase(loop_id);
  for (const Id id : exits) known_[{id, exit.second}] = results[{program_[id].in[0], exit.second}];
  return known_[exit];
}

}  // namespace steep::detail::jit
