// A Program as its kernels see it, with the bodies of the loops that run by element numbered after its own
// instructions.
//
//     %0 = input                           %0 = input
//     %1 = loop %0 %0                      %1 = loop %0 %0
//       %1.0 = parameter 0        ->       %2 = result 0 of %1
//       %1.1 = parameter 1                 %3 = carry 0 of %1
//       next 0 = add %1.0 %1.1             %4 = add %3 %0, which is the next value of %3
//     %2 = result 0 of %1
//
// So one number names any value of a kernel, and a body reads the values around it directly.
#pragma once

#include <map>
#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::jit {

/// Where the Bindings have something. `bodies` leads to a body's own, through their positions from the outside in.
struct Binding {
  std::vector<std::uint32_t> bodies = {};
  std::uint32_t position = 0;

  const Bindings& within(const Bindings&) const;
  auto operator<=>(const Binding&) const = default;
};

class Inlined : public Program {
 public:
  struct Body {
    /// Its instructions. The first are a Parameter for each carry. Those of inner loops are not among them.
    Id begin = 0, end = 0;
    std::vector<Id> outputs = {};
    std::vector<std::uint32_t> path = {};
    std::uint32_t first_shape = 0;
  };

  /// `path` leads to the Program's own Bindings, if it is the body of a loop.
  explicit Inlined(const Program&, std::vector<std::uint32_t> path = {});

  /// The same for the body of one of its own loops.
  std::vector<std::uint32_t> path_to(Id loop) const;

  const Body& body_of(Id loop) const { return bodies_.at(loop); }
  /// The innermost loop around an instruction, or kNone.
  Id loop_around(Id id) const { return origins_[id].loop; }
  /// Where an instruction's number is bound, and its shape.
  Binding value_binding(Id) const;
  Binding shape_binding(Id) const;

 private:
  struct Origin {
    Id loop, id;
  };

  void append_body(Id loop, const Program& body, std::vector<std::uint32_t> path);
  Id append(Instruction, std::span<const Id> operands, Origin);

  std::vector<std::uint32_t> path_;
  std::vector<Origin> origins_;
  std::map<Id, Body> bodies_;
};

}  // namespace steep::detail::jit
