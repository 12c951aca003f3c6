// Runs a loop's body on stand-ins for its state, and captures what that records.
//
// An element that has left a loop keeps its state through ordinary selects. So an engine may run the loop for any group
// of elements, until the last of them is done.
//
// What a pass computes for such an element is thrown away. So its indices go unchecked, and it takes no part in an
// inner loop, which might never end for it. But that holds only while no element can see another. If the body turns out
// to need other elements, it is recorded again, and then all of them take part for as long as any is left.
#include "lib/language/loop_body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/rearrange.hpp>

#include "core/ir/loops.hpp"
#include "lib/language/compose.hpp"
#include "lib/language/loop.hpp"
#include "lib/language/writes.hpp"
#include "lib/trace/capture.hpp"

namespace steep::detail {
namespace {

// What a generator skips after a loop whose passes are not known.
constexpr std::uint64_t kUnknownDraws = std::uint64_t{1} << 32;

/// A pass of a loop, which knows the elements that take part in it.
class Pass : public Body {
 public:
  Pass(std::string_view name, Kind kind) : Body(name, kind) {
    if (Pass* const around = find<Pass>(outer())) taking_part_ = around->taking_part();
  }

  /// Nothing if all do.
  const std::optional<Value>& taking_part() {
    has_told_elements_apart |= taking_part_ && taking_part_->shape().size() != 1;
    return taking_part_;
  }

  bool has_told_elements_apart = false;

 protected:
  enum class Elements { Alone, Together };

  /// Those that are in the loop before the pass, if it has a test.
  Value first_mask(const LoopRequest& request) const {
    return request.staying.value_or(taking_part_.value_or(record_constant(true)));
  }

  /// Records the test and the body. Gives those of `mask` that pass the test.
  Value test_and_run(const LoopRequest& request, const Value& mask, const Value& number, Elements elements) {
    const auto admit = [&](const Value& active) {
      taking_part_ = elements == Elements::Alone ? active : reduce(Reducer::Max, active, kAllAxes, {});
    };
    admit(mask);
    const Value holds = request.test(number), active = exactly(fn::bit_and, mask, holds);
    admit(active);
    request.body(number);
    request.variables.find_again();
    return active;
  }

 private:
  std::optional<Value> taking_part_;
};

class SinglePass final : public Pass {
 public:
  explicit SinglePass(const LoopRequest& request) : Pass(request.name, Kind::Recorded), request_(request) {}

  Value run() {
    std::vector<Value> before;
    before.reserve(request_.variables.size());
    for (const Value* variable : request_.variables) before.push_back(*variable);
    Value active =
        test_and_run(request_, first_mask(request_), record_constant(request_.first_pass), Elements::Together);
    require_all_listed(*this, request_.variables);
    const StateOwners owners = find_owners(name(), request_.variables);
    for (std::size_t k = 0; k < before.size(); ++k)
      assign(*request_.variables[k], chosen(active, *request_.variables[k], before[k], owners[k]));
    keep_changes();
    return active;
  }

 private:
  Value chosen(const Value& active, const Value& next, const Value& before, const std::optional<Box>& owners) const {
    if (!owners) return exactly(fn::cond, active, next, before);
    const Value part = exactly(fn::cond, along_owners(active, *owners), owned_part(name(), next, *owners),
                               owned_part(name(), before, *owners));
    return with_owned_part(before, *owners, part);
  }

  const LoopRequest& request_;
};

class LoopRecorder final : public Pass {
 public:
  using Pass::Elements;

  explicit LoopRecorder(const LoopRequest& request)
      : Pass(request.name, Kind::Loop),
        request_(request),
        enclosing_(find<LoopRecorder>(outer())),
        pass_(record_counter(scope(), request.passes)) {}

  RecordedPass run(std::vector<Shape>& shapes, Elements elements) {
    start_state(shapes);
    const Value number = request_.first_pass == 0 ? pass_ : exactly(fn::add, pass_, request_.first_pass);
    if (request_.test) {
      active_ = test_and_run(request_, carries_.back(), number, elements);
    } else {
      request_.body(number);
      request_.variables.find_again();
    }
    require_all_listed(*this, request_.variables);
    result_.owners = find_owners(name(), request_.variables);
    require_same_lines();
    if (result_.owners == request_.owners) close(next_state());
    return std::move(result_);
  }

  Value draw_number(Stream& stream) {
    const Value rest = enclosing_ != nullptr ? enclosing_->draw_number(stream) : record_constant(stream.draw);
    auto draws = std::ranges::find(draws_, &stream, &Draws::stream);
    if (draws == draws_.end())
      draws = draws_.insert(draws, {&stream, stream.draw, record_parameter(scope(), Type::U64, {})});
    return exactly(fn::mad24, convert(pass_, Type::U64), draws->in_each_pass, rest);
  }

 private:
  struct Draws {
    Stream* stream;
    std::uint64_t first;
    Value in_each_pass;  // a Parameter, since the number is known only when the body is complete
  };

  void start_state(std::vector<Shape>& shapes) {
    for (std::size_t k = 0; k < request_.variables.size(); ++k) {
      olds_.push_back(without_writes(*request_.variables[k]));
      result_.firsts.push_back(carried_part(k));
      result_.is_written_by_element.push_back(is_written_by_element(k));
    }
    if (request_.test) result_.firsts.push_back(first_mask(request_));
    shapes.resize(result_.firsts.size());
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      const Value& first = result_.firsts[k];
      shapes[k] = broadcast(request_.name, shapes[k], first.shape());
      carries_.push_back(shapes[k].size() == 0 ? spread(first, shapes[k])
                                               : record_parameter(scope(), first.type(), shapes[k]));
      if (k == request_.variables.size()) break;
      Value& variable = *request_.variables[k];
      const std::optional<Box>& owners = request_.owners[k];
      assign(variable, owners ? with_owned_part(variable, *owners, carries_[k]) : carries_[k]);
    }
  }

  /// What the loop carries of variable k.
  Value carried_part(std::size_t k) const {
    const std::optional<Box>& owners = request_.owners[k];
    return owners ? owned_part(name(), *request_.variables[k], *owners) : own_elements(name(), *request_.variables[k]);
  }
  bool is_written_by_element(std::size_t k) const { return !request_.owners[k] && has_writes(*request_.variables[k]); }

  /// A carry of lines stands for the writes to one array.
  void require_same_lines() const {
    for (std::size_t k = 0; k < olds_.size(); ++k) {
      const bool is_same_array = &without_writes(*request_.variables[k]).node() == &olds_[k].node();
      if (!request_.owners[k] || (is_same_array && result_.owners[k] == request_.owners[k])) continue;
      throw PassesDiffer(
          fmt::format("{}: in parallel_for, it cannot both write to an array's elements and replace it", name()));
    }
  }

  std::vector<Value> next_state() {
    // With a single truth value, all elements leave together.
    const bool leave_apart = active_ && active_->shape().size() != 1;
    std::vector<Value> next;
    for (std::size_t k = 0; k < request_.variables.size(); ++k) {
      if (is_written_by_element(k)) result_.is_written_by_element[k] = true;
      next.push_back(carried_part(k));
      const bool lacks_first = result_.firsts[k].shape().size() == 0 && next[k].shape().size() != 0;
      if (!leave_apart || lacks_first) continue;
      const std::optional<Box>& owners = request_.owners[k];
      next[k] = exactly(fn::cond, owners ? along_owners(*active_, *owners) : *active_, next[k], carries_[k]);
    }
    if (active_) next.push_back(*active_);
    return next;
  }

  void close(const std::vector<Value>& next) {
    std::vector<Value> parameters, outputs;
    for (std::size_t k = 0; k < next.size(); ++k) {
      const Shape& shape = carries_[k].shape();
      result_.next_shapes.push_back(next[k].shape());
      // A value that does not fit its carry makes the caller record the body again.
      const bool fits = shape.size() != 0 && broadcasts_to(next[k].shape(), shape);
      if (next[k].shape().size() != 0) outputs.push_back(fits ? spread(next[k], shape) : next[k]);
      if (shape.size() == 0) continue;
      result_.carried.push_back(k);
      result_.operands.push_back(spread(result_.firsts[k], shape));
      parameters.push_back(carries_[k]);
    }
    if (request_.test && next.back().shape().size() != 0) outputs.push_back(next.back());
    for (const Draws& draws : draws_) {
      parameters.push_back(draws.in_each_pass);
      result_.operands.push_back(record_constant(count_draws(draws)));
    }
    Captured captured = capture(parameters, outputs, [&](const Node& node) { return node.scope == scope(); });
    result_.operands.insert(result_.operands.end(), captured.operands.begin(), captured.operands.end());
    result_.body = std::move(captured.body);
  }

  /// Gives those of one pass, and notes those of the whole loop.
  std::uint64_t count_draws(const Draws& draws) {
    const std::uint64_t each = draws.stream->draw - draws.first;
    std::uint64_t& all = result_.draws[draws.stream];
    if (request_.passes == 0 && each >= kUnknownDraws) {
      throw ArgumentError(fmt::format(
          "{}: the draws cannot be numbered, because a loop inside this one draws too and neither has host bounds",
          request_.name));
    }
    if (__builtin_mul_overflow(request_.passes, each, &all))
      throw ArgumentError(fmt::format("{}: its passes take more than the 2^64 draws of a generator", request_.name));
    if (request_.passes == 0) all = kUnknownDraws - static_cast<std::uint64_t>(request_.first_pass) * each;
    return each;
  }

  const LoopRequest& request_;
  LoopRecorder* enclosing_;
  Value pass_;
  std::optional<Value> active_;  // the elements that have passed the test, if there is one
  std::vector<Value> carries_;
  std::vector<Value> olds_;  // each variable before the writes of a parallel_for
  std::vector<Draws> draws_;
  RecordedPass result_;
};

}  // namespace

RecordedPass record_pass(const LoopRequest& request, std::vector<Shape>& shapes) {
  {
    const LoopVariables::Undo vectors(request.variables);
    LoopRecorder alone(request);
    // Only a loop with a test has a mask of its own.
    const auto may_matter = [&] { return request.test && alone.has_told_elements_apart; };
    try {
      RecordedPass pass = alone.run(shapes, LoopRecorder::Elements::Alone);
      if (pass.owners != request.owners) return pass;
      if (!may_matter() || !find_obstacle(pass.body.program, pass.carried.size())) return pass;
    } catch (const ShapeError&) {
      // An inner loop's state need not suit the mask, if it is reduced before it reaches this loop's.
      if (!may_matter()) throw;
    }
  }
  const LoopVariables::Undo vectors(request.variables);
  return LoopRecorder(request).run(shapes, LoopRecorder::Elements::Together);
}

Value record_single_pass(const LoopRequest& request) { return SinglePass(request).run(); }

void require_all_listed(const Body& body, std::span<Value* const> variables) {
  for (const Value* changed : body.assigned()) {
    if (std::ranges::count(variables, changed) != 0) continue;
    throw ArgumentError(fmt::format("{}: the body changes an array of {}[{}] that is not in the state list after it",
                                    body.name(), name_of(changed->type()), to_string(changed->shape())));
  }
}

Value draw_number(Stream& stream) {
  Body::note(stream);
  if (auto* const loop = Body::find<LoopRecorder>()) return loop->draw_number(stream);
  // With a high half that it knows to be 0, a compiler takes a round of the generator out of a rolled loop.
  return stream.draw <= UINT32_MAX ? record_constant(static_cast<std::uint32_t>(stream.draw))
                                   : record_constant(stream.draw);
}

std::optional<Value> active_elements() {
  auto* const pass = Body::find<Pass>();
  return pass != nullptr ? pass->taking_part() : std::nullopt;
}

void require_no_loop(const char* action) {
  const auto* const loop = Body::find<LoopRecorder>();
  if (loop == nullptr) return;
  throw PassesDiffer(
      fmt::format("{}: a generator cannot be {} inside the loop, because its position changes with the pass",
                  loop->name(), action));
}

void replace(Stream& stream, const Stream& next, const char* action) {
  require_no_loop(action);
  Body::note(stream);
  stream = next;
}

}  // namespace steep::detail
