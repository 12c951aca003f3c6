// The states of a stage's reductions, as an identity and a combiner.
#pragma once

#include <string_view>
#include <vector>

#include "core/ir/primitives.hpp"
#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

/// The row of the function table that combines two values.
const Function& combiner_of(Reducer);

/// The fields of all of a stage's reductions, in one list.
using State = std::vector<Value>;

class Accumulators {
 public:
  Accumulators(const Program&, std::span<const Id> reductions, Code&);

  State identity() const;
  /// The size of the largest field.
  std::size_t field_bytes() const;
  bool needs_positions() const;
  /// From one element for each reduction, and their position along the reduced axes.
  State lift(std::span<const Value> elements, const Value& position);
  State combine(const State& left, const State& right);
  /// Combines each pair of neighbouring lanes of two vectors in a row, into one vector.
  State join_neighbours(const State& low, const State& high);
  /// Combines the lanes as a tree of neighbours.
  State fold(State);
  std::vector<Value> results(const State&) const;

 private:
  struct One {
    Reducer reducer;
    Type type;
    std::size_t first_field;
  };
  void combine(const One&, const Value* a, const Value* b, State& out);

  Code& code_;
  std::vector<One> reductions_;
  State identity_;
};

/// One variable, or one array, for each field of a state.
class StateVariable {
 public:
  /// Declares them in the current block. `count` is 0 for plain variables.
  StateVariable(Code&, const State& like, int width, std::string_view stem, std::size_t count = 0,
                Space = Space::Private);

  /// Only arrays take a subscript.
  State get(const Value& subscript = {}) const;
  void set(const State&, const Value& subscript = {}) const;

 private:
  Code& code_;
  State fields_;
};

/// Joins states that arrive in order as the tree of core/ir/order.hpp, keeping one subtree for each level.
class Tree {
 public:
  Tree(Code&, Accumulators&, int width, std::size_t levels);
  void add(const State& leaf);
  State root();

 private:
  Code& code_;
  Accumulators& accumulators_;
  int width_;
  StateVariable subtrees_;
  Value joined_;  // the number of leaves so far; each of its set bits stands for a subtree
};

}  // namespace steep::detail::jit
