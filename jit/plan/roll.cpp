// Rewrites repetitions as loops. Numbers that vary become arithmetic on the pass, or entries of a table.
#include "jit/plan/roll.hpp"

#include <algorithm>
#include <map>

#include "core/ir/loops.hpp"

namespace steep::detail::jit {
namespace {

class Rewriter {
 public:
  Rewriter(const Trace& trace, const std::vector<Id>& last_use)
      : old_(trace), program_(trace.program), last_use_(last_use), new_id_(program_.size()), out_(0) {
    out_.trace.bindings.table = trace.bindings.table;
  }

  Trace rewrite(const std::vector<Repetition>& repetitions) {
    Id id = 0;
    for (const Repetition& repetition : repetitions) {
      for (; id < repetition.start; ++id) new_id_[id] = copy(id);
      write_loop(repetition);
      id = repetition.end();
    }
    for (; id < program_.size(); ++id) new_id_[id] = copy(id);
    for (const Id output : program_.outputs) out_.trace.program.outputs.push_back(new_id_[output]);
    return std::move(out_.trace);
  }

 private:
  Id copy(Id id) {
    Instruction instruction = program_[id];
    for (Id& operand : instruction.operands()) operand = new_id_[operand];
    return out_.add(instruction.op, old_.shape(id), instruction.in, old_.bindings.values[id]);
  }

  /// An instruction of the loop's own, with the type and shape of `like`.
  Id add_like(Id like, Kind kind, std::initializer_list<Id> operands) {
    std::array<Id, kMostOperands> in{};
    std::ranges::copy(operands, in.begin());
    const auto arity = static_cast<std::uint8_t>(operands.size());
    return out_.add({.kind = kind, .type = program_[like].op.type, .arity = arity}, old_.shape(like), in);
  }

  Id call(const Function& function, Type domain, Id a, Id b = 0) {
    return out_.add(function_operation(function, domain), {}, {a, b});
  }

  /// The body is written from the second pass, where the previous pass's values are told apart from earlier ones.
  void write_loop(const Repetition& repetition) {
    const auto [start, period, passes] = repetition;
    const Id second = start + period, last = repetition.end() - period;
    const auto is_constant = [&](Id id) { return program_[id].op.kind == Kind::Constant; };
    const auto escapes = [&](Id id) { return last_use_[id] >= repetition.end(); };

    std::vector<Id> first_value(period, kNone);
    for (Id k = 0; k < period; ++k) {
      for (std::size_t slot = 0; slot < program_[second + k].op.arity; ++slot) {
        const Id from = program_[second + k].in[slot];
        if (from >= start && from < second) first_value[from - start] = new_id_[program_[start + k].in[slot]];
      }
    }
    for (Id k = 0; k < period; ++k) {
      if (first_value[k] == kNone && escapes(last + k) && !is_constant(last + k)) {
        first_value[k] = out_.constant({program_[last + k].op.type, 0});
      }
    }

    const Id count = out_.constant(std::int64_t{passes});
    const Id loop = out_.add({.kind = Kind::Loop, .type = Type::I64, .arity = 1}, {}, {count});
    for (Id k = 0; k < period; ++k) {
      if (first_value[k] != kNone) new_id_[start + k] = add_like(start + k, Kind::Carry, {loop, first_value[k]});
    }
    for (Id k = 0; k < period; ++k) {
      new_id_[second + k] = is_constant(start + k) ? varying_number(repetition, start + k, loop) : copy(second + k);
    }
    for (Id k = 0; k < period; ++k) {
      if (first_value[k] != kNone) add_like(start + k, Kind::Next, {new_id_[start + k], new_id_[second + k]});
    }
    out_.add({.kind = Kind::EndLoop, .type = Type::I64, .arity = 1}, {}, {loop});
    for (Id k = 0; k < period; ++k) {
      if (escapes(last + k) && !is_constant(last + k))
        new_id_[last + k] = add_like(last + k, Kind::Exit, {new_id_[start + k]});
    }
    for (Id k = 0; k < period; ++k) {
      if (escapes(last + k) && is_constant(last + k)) new_id_[last + k] = copy(last + k);
    }
  }

  Id varying_number(const Repetition& repetition, Id first, Id loop) {
    static const Function &add = find_function("add"), &multiply = find_function("multiply"),
                          &spread = find_function("copy");
    const Type type = program_[first].op.type;
    const auto in_pass = [&](Id pass) { return old_.bindings.values[first + pass * repetition.period]; };
    const std::uint64_t width_mask = size_of(type) == 8 ? ~std::uint64_t{0} : ~std::uint32_t{0};
    const std::uint64_t step = (in_pass(1) - in_pass(0)) & width_mask;
    bool even_steps = true;
    for (Id pass = 2; pass < repetition.passes && even_steps; ++pass) {
      even_steps = ((in_pass(pass) - in_pass(pass - 1)) & width_mask) == step;
    }
    if (even_steps && step == 0) return copy(first);

    Id number = 0;
    if (even_steps && !is_real(type) && type != Type::Bool) {
      const Id pass = call(cast_function(type), Type::I64, loop);
      const Id offset = call(multiply, type, pass, out_.constant({type, step}));
      number = call(add, type, offset, out_.constant({type, in_pass(0)}));
    } else {
      std::vector<std::uint64_t>& table = out_.trace.bindings.table;
      const Id position = call(add, Type::I64, loop, out_.constant({Type::I64, table.size()}));
      for (Id pass = 0; pass < repetition.passes; ++pass) table.push_back(in_pass(pass));
      number = out_.add({.kind = Kind::Table, .type = type, .arity = 1}, {}, {position});
    }
    if (program_.axes(first) == 0) return number;
    return out_.add(function_operation(spread, type), old_.shape(first), {number});
  }

  const Trace& old_;
  const Program& program_;
  const std::vector<Id>& last_use_;
  std::vector<Id> new_id_;
  TraceBuilder out_;
};

/// Draws in and around a loop then share their generator's round keys, which would otherwise crowd a GPU's registers.
Trace with_shared_seeds(Trace trace) {
  Program& program = trace.program;
  // Without a loop, the Program stays the key that its next run looks for.
  if (std::ranges::none_of(program.code, [](const Instruction& each) { return each.op.kind == Kind::Loop; }))
    return trace;
  const Loops loops(program);
  std::map<std::pair<Id, std::uint64_t>, Id> seeds;
  for (Id id = 0; id < program.size(); ++id) {
    Id& seed = program.code[id].in[0];
    if (program[id].op.kind != Kind::Random || program[seed].op.kind != Kind::Constant) continue;
    const std::uint64_t bits = trace.bindings.values[seed];
    const auto outer = seeds.find({kNone, bits});
    seed = (outer != seeds.end() ? outer : seeds.try_emplace({loops.innermost[seed], bits}, seed).first)->second;
  }
  return trace;
}

}  // namespace

Trace roll_loops(Trace trace) {
  // Inner loops go first. Their counts and table positions are plain numbers, which an outer loop can vary.
  for (;;) {
    const std::vector<Id> last_use = last_uses(trace.program);
    const std::vector<Repetition> repetitions = find_repetitions(trace.program, last_use);
    if (repetitions.empty()) return with_shared_seeds(std::move(trace));
    trace = Rewriter(trace, last_use).rewrite(repetitions);
  }
}

}  // namespace steep::detail::jit
