// Cuts a function's history into stages at its opaque calls, and takes an ordinary gradient of each.
//
//     a = exp(x)              stage 0          3. the gradient of stage 0 turns a's cotangent into x's
//     b = opaque(a)                            2. the user's pullback turns b's cotangent into a's
//     y = sum(b * b)          stage 1          1. the gradient of stage 1 gives b's cotangent
//
// An instruction's stage is the number of the last opaque call whose result it needs. These stages have nothing to do
// with those of the JIT.
#include "lib/language/staged_gradient.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <steep/gradient.hpp>
#include <steep/reduce.hpp>

#include "lib/language/compose.hpp"
#include "lib/trace/play.hpp"

namespace steep::detail {
namespace {

class Stages {
 public:
  Stages(const Captured& history, std::span<const Value> parameters, std::span<const OpaqueCall> opaque_calls)
      : history_(history.body),
        program_(history.body.program),
        opaque_calls_(opaque_calls),
        player_(history.body),
        stages_(opaque_calls.size() + 1),
        moves_(program_.size()) {
    auto output = program_.outputs.begin() + 1;
    for (std::size_t k = 0; k < opaque_calls.size(); ++k) {
      Stage& stage = stages_[k + 1];
      for (const Value& operand : opaque_calls[k].operands) {
        stage.operands.push_back(*output);
        // It is stored already if a kernel has read it.
        values_.emplace(*output++, operand);
      }
    }
    sort_into_stages(parameters, history.operands);
    for (const Stage& stage : stages_) go_forward(stage);
  }

  std::vector<Value> go_back(const Value& weights, std::size_t parameters) && {
    const Id value = program_.outputs[0];
    const Shape& shape = history_.shape(value);
    // The weights may be larger than the value, or smaller.
    Value seed = exactly(fn::multiply, weights, full(weights.type(), shape, 1));
    for (const Axis axis : kAxes) {
      if (seed.shape()[axis] == shape[axis]) continue;
      Shape summed = seed.shape();
      summed[axis] = 1;
      seed = reduce(Reducer::Sum, seed, only(axis), summed);
    }
    add(value, seed);
    for (std::size_t k = stages_.size(); k-- > 0;) {
      const Stage& stage = stages_[k];
      pull_through(stage);
      if (!cotangents_.contains(stage.result)) continue;
      const std::vector<Value> cotangents = opaque_calls_[k - 1].pull_back(cotangents_.extract(stage.result).mapped());
      for (std::size_t n = 0; n < cotangents.size(); ++n) add(stage.operands[n], cotangents[n]);
    }
    std::vector<Value> gradients;
    for (Id id = 0; id < parameters; ++id) {
      const Value& parameter = values_.at(id);
      gradients.push_back(cotangents_.contains(id) ? cotangents_.at(id) : full(parameter.type(), parameter.shape(), 0));
    }
    return gradients;
  }

 private:
  struct Stage {
    Id result = kNone;         ///< of the opaque call that begins it, if the history reads that
    std::vector<Id> operands;  ///< of that opaque call
    std::vector<Id> instructions;
    std::set<Id> inputs;  ///< what those read from outside the stage
  };

  void sort_into_stages(std::span<const Value> parameters, std::span<const Value> others) {
    std::map<const Node*, std::size_t> stage_of_result;
    for (std::size_t k = 0; k < opaque_calls_.size(); ++k) stage_of_result[&opaque_calls_[k].result.node()] = k + 1;
    std::vector<std::size_t> stage_of(program_.size());
    for (Id id = 0; id < program_.size(); ++id) {
      if (program_[id].op.is<prim::Parameter>()) {
        const Value& array = id < parameters.size() ? parameters[id] : others[id - parameters.size()];
        values_.insert_or_assign(id, array);
        const auto found = stage_of_result.find(&array.node());
        if (found != stage_of_result.end()) stages_[stage_of[id] = found->second].result = id;
        moves_[id] = id < parameters.size() || found != stage_of_result.end();
        continue;
      }
      for (const Id operand : program_.operands(id)) {
        stage_of[id] = std::max(stage_of[id], stage_of[operand]);
        if (moves_[operand]) moves_[id] = program_[id].has_body() || may_have_tangent(program_[id].op);
      }
      Stage& stage = stages_[stage_of[id]];
      stage.instructions.push_back(id);
      for (const Id operand : program_.operands(id)) {
        if (stage_of[operand] == stage_of[id] && !program_[operand].op.is<prim::Parameter>()) continue;
        stage.inputs.insert(operand);
        crossing_.insert(operand);
      }
    }
  }

  Player::Values inputs_of(const Stage& stage) const {
    Player::Values inputs;
    for (const Id id : stage.inputs) inputs.emplace(id, values_.at(id));
    return inputs;
  }

  /// Records again what later stages read, since a tape keeps no array.
  void go_forward(const Stage& stage) {
    Player::Values own = inputs_of(stage);
    for (const Id id : stage.instructions) {
      if (values_.contains(id)) own.emplace(id, values_.at(id));
    }
    player_.play(stage.instructions, own);
    for (const Id id : stage.instructions) {
      if (crossing_.contains(id)) values_.emplace(id, own.at(id));
    }
  }

  void pull_through(const Stage& stage) {
    std::vector<std::pair<Id, Value>> seeds;
    for (const Id id : stage.instructions) {
      if (auto entry = cotangents_.extract(id)) seeds.emplace_back(id, std::move(entry.mapped()));
    }
    std::vector<Id> moving;
    std::ranges::copy_if(stage.inputs, std::back_inserter(moving), [&](Id id) { return bool{moves_[id]}; });
    if (seeds.empty() || moving.empty()) return;

    std::vector<Value> parameters(moving.size(), Value(Type{}));
    std::ranges::transform(moving, parameters.begin(), [&](Id id) { return values_.at(id); });
    const auto weighted_sum = [&](std::span<const Value> taped) {
      Player::Values own = inputs_of(stage);
      for (std::size_t k = 0; k < moving.size(); ++k) own.at(moving[k]) = taped[k];
      player_.play(stage.instructions, own);
      Value total = full(taped[0].type(), {}, 0);
      for (const auto& [id, seed] : seeds)
        total = exactly(fn::add, reduce_sum(exactly(fn::multiply, own.at(id), seed), {}), total);
      return total;
    };
    const std::vector<Value> results = gradient(weighted_sum, parameters);
    for (std::size_t k = 0; k < moving.size(); ++k) add(moving[k], results[k + 1]);
  }

  void add(Id id, const Value& term) {
    if (!moves_[id]) return;
    const auto [sum, is_first] = cotangents_.try_emplace(id, term);
    // An assignment lets a long sum be evaluated now and then, and so frees its terms.
    if (!is_first) assign(sum->second, exactly(fn::add, sum->second, term));
  }

  const Trace& history_;
  const Program& program_;
  std::span<const OpaqueCall> opaque_calls_;
  Player player_;
  std::vector<Stage> stages_;
  std::vector<bool> moves_;
  std::set<Id> crossing_;
  Player::Values values_, cotangents_;
};

}  // namespace

std::vector<Value> staged_gradient(const Captured& history, std::span<const Value> parameters,
                                   std::span<const OpaqueCall> opaque_calls, const Value& weights) {
  return Stages(history, parameters, opaque_calls).go_back(weights, parameters.size());
}

}  // namespace steep::detail
