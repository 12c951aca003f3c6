// Turns instructions into the statements that compute them at a position.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "jit/emit/home.hpp"
#include "jit/emit/position.hpp"
#include "jit/plan/nest.hpp"
#include "jit/plan/sharing.hpp"

namespace steep::detail::jit {

/// What every part of one kernel's emission shares.
struct KernelWriter {
  KernelWriter(const Nest& nest, Id number, const Target& target)
      : program(nest.program),
        fusion(nest.fusion),
        stage_number(number),
        own_code(std::make_unique<Code>(target, program.wide ? Type::I64 : Type::I32)),
        code(*own_code),
        signature(program, code) {}
  /// For the body of a loop in the same kernel.
  KernelWriter(const Nest& body, const KernelWriter& outer)
      : program(body.program), fusion(body.fusion), code(outer.code), signature(program, outer.signature) {}

  const Stage& stage() const { return fusion.stages[stage_number]; }
  /// Whether it finds a value in memory, rather than computing it.
  bool loads(Id id) const { return fusion.loads(program, stage_number, id); }

  const Inlined& program;
  const Fusion& fusion;
  Id stage_number = 0;
  std::unique_ptr<Code> own_code;
  Code& code;
  Signature signature;
  Sharing sharing;
  bool is_stencil = false;
  bool always_splits = false;        ///< even a reduction of one segment leaves that to be joined
  Block* group_block = nullptr;      ///< a body that every work item of a group runs, so that it may hold barriers
  Value first_column, first_row;     ///< of a square group
  Value bins;                        ///< of a scatter that adds
  Value sum_step;                    ///< of one that sums in steps, if the loop over those lies outside its frame
  std::vector<Value> sum_arguments;  ///< that all its helpers take
  Value pass;                        ///< if the Program is the body of a loop in the kernel
  std::map<Id, Home> homes;          ///< of the stored values that a work item computes for itself
};

/// Whether a load at a coordinate that strays gives 0 in all lanes outside the axis. See loads.cpp.
inline bool gives_zero_outside(const Index& coordinate, const Target& target) {
  return target.gpu || !coordinate.is_ramp();
}

/// One copy of a kernel's body, in the block that is current when it is made.
class Lowering {
 public:
  /// An instruction and the number of a position.
  using Request = std::pair<Id, std::size_t>;

  Lowering(KernelWriter&, Lanes, const Position& domain, bool aligned_rows, Assumptions* = nullptr);

  /// An instruction with the domain's shape, at the domain's position.
  Value value(Id id) { return value({id, 0}); }
  void define(Id id, const Value& result) { known_[{id, 0}] = result; }
  /// An instruction that is a single number.
  Value number(Id id) { return value(at_domain(id)); }
  /// It computes them all before it stores any, since a result may have the memory of an operand.
  /// With `streams`, the arrays skip the cache if they would not stay in it; see statement::Store.
  void write(std::span<const Id>, bool streams = false);

  Locator& locator() { return locator_; }
  Position domain() const { return positions_[0]; }
  const Lanes& lanes() const { return lanes_; }

 private:
  friend class Element;

  /// A loop that is being written, with the variables that its body has asked for so far.
  struct OpenLoop {
    Block* block;
    Block* outside;
    Value pass;
    std::vector<std::pair<Request, Value>> variables;
  };

  Value value(Request);
  /// The value if it is known. Otherwise it is put on the stack of `value`, and the result is empty.
  Value ask(Request);
  const Value* known(Request) const;
  /// Empty if it has asked for something that is not known yet.
  Value attempt(Request);
  std::size_t number_of(Position);
  /// An instruction that broadcasts to the reader, at the reader's position.
  Request broadcast(Id, Request reader);
  Request operand(Request reader, std::size_t k) { return broadcast(program_.operand(reader.first, k), reader); }
  /// The domain's position, in an instruction that broadcasts to it.
  Request at_domain(Id);

  // loads.cpp
  Value loaded(Request);
  Value loaded_in_halves(Request);
  Value guarded(const Value& array, const Position&, const Position::Part& stray);
  // loop.cpp
  Value start_variable(Request carry);
  OpenLoop& open_loop(Id loop, bool at_domain);
  void write_test(Request mask);
  std::vector<Id> results_computed_with(Id result) const;
  Value run_loop(Request result);
  // shared_reads.cpp. The first gives the local array that it fills.
  Value fetch_strip(const SharedRead&, Id loop, const Value& strip, const Value& passes);
  void read_strip(const SharedRead&, const Value& tile, const Value& step);

  KernelWriter& kernel_;
  const Inlined& program_;
  Code& code_;
  Lanes lanes_;
  Assumptions* assumptions_;
  Locator locator_;
  Block* body_;
  std::vector<Position> positions_;
  std::unordered_map<Position, std::size_t, Position::Hash> position_numbers_;
  std::map<Request, Value> known_;
  std::vector<Request> pending_;
  std::map<Id, OpenLoop> loops_;
};

}  // namespace steep::detail::jit
