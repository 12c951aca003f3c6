// A reduction of each row of an array that is split along X.
#pragma once

#include "mpi/group.hpp"

namespace steep::detail::mpi {

class GlobalReduction {
 public:
  /// It only records this process's work.
  GlobalReduction(Reducer, const Value& part, const Layout&);

  Reducer reducer() const { return reducer_; }
  Type type() const { return type_; }
  const Shape& result_shape() const { return result_; }
  /// What it has recorded, for a caller that evaluates that together with other arrays.
  std::vector<Value> work() const;

  struct Result {
    Value value;  ///< one element wide
    bool moves;   ///< whether any process has said so
  };
  /// Collective.
  Result finish(std::string_view operation, bool moves = false) const;

 private:
  std::vector<PartialReduction> own_partials() const;

  Reducer reducer_;
  const Layout* layout_;
  Type type_;
  Shape result_;
  std::vector<std::vector<Value>> states_;  // what reduce_blocks gives, for each of the state's reducers
};

/// Evaluates them together.
void eval_values(std::span<const Value>);

}  // namespace steep::detail::mpi
