// Turns a body back into nodes of the graph, which is the inverse of lib/trace/capture.hpp.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "lib/trace/capture.hpp"

namespace steep::detail {

class Player {
 public:
  using Values = std::unordered_map<Id, Value>;

  /// The body must be as it was recorded: with no Input, Counter or Table of its own.
  explicit Player(Trace body);
  /// Records those of some instructions that have no value yet, and adds them. All that they read must have one.
  void play(std::span<const Id> instructions, Values&) const;

 private:
  Trace trace_;
};

/// Records a whole body once more, with other arrays for its first Parameters, and gives its outputs.
std::vector<Value> play(const Captured&, std::vector<Value> arguments);

}  // namespace steep::detail
