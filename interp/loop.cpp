// Steps through a loop's body, with one chunk of memory for each instruction that is needed.
#include "interp/loop.hpp"

#include <cstring>

#include "core/support/interruption.hpp"

namespace steep::detail::interp {

LoopRun::LoopRun(const Trace& trace, Id loop, std::span<const Id> results, const Shape& shape, std::size_t capacity)
    : needs(needs_of_operands(trace.program, loop, results)),
      body_(trace.body(loop)),
      loop_(trace.program[loop].op.as<prim::Loop>()),
      shape_(shape),
      carries_(loop_.carries),
      memory_(body_.program.size()),
      locations_(body_.program.size()) {
  for (std::size_t k = 0; k < carries_.size(); ++k) {
    if (needs[k] != Need::None) carries_[k] = {Memory(capacity), Memory(capacity)};
  }
  const std::vector<Need> inside = needs_in_body(trace.program, loop, results);
  for (Id id = 0; id < body_.program.size(); ++id) {
    if (inside[id] != Need::None) plan_step(id, inside, capacity);
    if (loop_.has_test() && id == body_.program.outputs.back()) steps_before_test_ = steps_.size();
  }
}

void LoopRun::plan_step(Id id, const std::vector<Need>& inside, std::size_t capacity) {
  const Operation& op = body_.program[id].op;
  if (is_carry(op, loop_.carries)) {
    carries_[op.as<prim::Parameter>().position].parameter = id;
  } else if (op.is<prim::Loop>()) {
    std::vector<Id> results;
    for (Id result = id + 1; result < end_of_results(body_.program, id); ++result) {
      if (inside[result] != Need::None) results.push_back(result);
    }
    steps_.push_back({id, std::make_unique<LoopRun>(body_, id, results, shape_, capacity)});
  } else if (!op.is<prim::Result>()) {
    memory_[id].resize(capacity);
    locations_[id].chunk = memory_[id].data();
    if (op.is<prim::Parameter>() || op.is<prim::Constant>()) {
      fixed_steps_.push_back({id});
    } else {
      steps_.push_back({id});
    }
  }
}

void LoopRun::run(std::span<const Location> operands, Range range) {
  range_ = range;
  start(operands);
  const std::int64_t passes = loop_.has_test() ? INT64_MAX : *static_cast<const std::int64_t*>(operands.back().chunk);
  for (std::int64_t pass = 0; pass < passes && run_pass(pass); ++pass) {
    // A next value may be another carry, so none is overwritten before all have been read.
    for (std::size_t k = 0; k < carries_.size(); ++k) {
      const Id next = body_.program.outputs[k];
      if (!carries_[k].now.empty()) std::memcpy(carries_[k].next.data(), locations_[next].chunk, chunk_bytes(next));
    }
    for (Carry& carry : carries_) carry.now.swap(carry.next);
  }
}

void LoopRun::start(std::span<const Location> operands) {
  const auto read_in_place = [&](const Location& from, Id like, Memory& to) {
    if (from.chunk != nullptr) {
      std::memcpy(to.data(), from.chunk, chunk_bytes(like));
    } else if (broadcasts_to(body_.shape(like), shape_)) {
      read_broadcast({from.whole, body_.type(like), body_.shape(like)}, shape_, range_, to.data());
    }
  };
  for (std::size_t k = 0; k < carries_.size(); ++k) {
    if (!carries_[k].now.empty()) read_in_place(operands[k], body_.program.outputs[k], carries_[k].now);
  }
  for (const Step& step : fixed_steps_) {
    const Operation& op = body_.program[step.id].op;
    if (op.is<prim::Parameter>()) {
      const Location& from = operands[op.as<prim::Parameter>().position];
      locations_[step.id].whole = from.whole;
      read_in_place(from, step.id, memory_[step.id]);
    } else {
      run_step(step);
    }
  }
}

bool LoopRun::run_pass(std::int64_t pass) {
  poll_interruptions();
  for (const Carry& carry : carries_) {
    if (carry.parameter != kNone) locations_[carry.parameter].chunk = carry.now.data();
  }
  const auto run_steps = [&](std::span<const Step> steps) {
    for (const Step& step : steps) {
      if (body_.program[step.id].op.is<prim::Counter>()) body_.bindings.values[step.id] = to_bits(pass);
      if (step.inner) {
        run_inner_loop(step);
      } else {
        run_step(step);
      }
    }
  };
  run_steps(std::span(steps_).first(steps_before_test_));
  if (loop_.has_test() && std::memchr(locations_[body_.program.outputs.back()].chunk, 1, range_.count) == nullptr)
    return false;
  run_steps(std::span(steps_).subspan(steps_before_test_));
  return true;
}

void LoopRun::run_step(const Step& step) {
  const InstructionView at{body_, step.id};
  operands_.clear();
  for (std::size_t k = 0; k < at.arity(); ++k) {
    const Location& location = locations_[at.operand(k)];
    operands_.push_back(at.op().access(k) == Access::InPlace ? location.chunk : location.whole);
  }
  compute({at, shape_, range_, operands_, memory_[step.id].data()});
}

void LoopRun::run_inner_loop(const Step& step) {
  const Program& program = body_.program;
  std::vector<Location> operands;
  for (const Id operand : program.operands(step.id)) operands.push_back(locations_[operand]);
  step.inner->run(operands, range_);
  for (Id result = step.id + 1, end = end_of_results(program, step.id); result < end; ++result)
    locations_[result].chunk = step.inner->result(program[result].op.as<prim::Result>().index);
}

}  // namespace steep::detail::interp
