// Where a Program's loops begin and end.
#pragma once

#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail {

struct Loops {
  explicit Loops(const Program& program)
      : outermost(program.size(), kNone), innermost(program.size(), kNone), partner(program.size(), kNone) {
    std::vector<Id> open;
    for (Id id = 0; id < program.size(); ++id) {
      const Instruction& instruction = program[id];
      if (instruction.op.kind == Kind::Loop) open.push_back(id);
      if (open.empty()) continue;
      outermost[id] = open.front();
      innermost[id] = open.back();
      if (instruction.op.kind == Kind::Next || instruction.op.kind == Kind::EndLoop) partner[instruction.in[0]] = id;
      if (instruction.op.kind == Kind::EndLoop) open.pop_back();
    }
  }

  /// The While of a loop, or kNone.
  Id test_of(const Program& program, Id loop) const {
    for (Id id = loop; id < partner[loop]; ++id) {
      if (program[id].op.kind == Kind::While && program[id].in[0] == loop) return id;
    }
    return kNone;
  }
  bool inside(Id id) const { return outermost[id] != kNone; }

  std::vector<Id> outermost, innermost;  ///< the loops around each instruction, or kNone
  std::vector<Id> partner;               ///< a Loop's EndLoop, and a Carry's Next
};

inline Id loop_of_exit(const Program& program, Id exit) { return program[program[exit].in[0]].in[0]; }

}  // namespace steep::detail
