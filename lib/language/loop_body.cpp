// Runs a loop's body on stand-ins for its state, and captures what that records.
//
// An element that has left a loop keeps its state through ordinary selects. So an engine may run the loop for any group
// of elements, until the last of them is done.
#include "lib/language/loop_body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"
#include "lib/language/loop.hpp"
#include "lib/language/writes.hpp"
#include "lib/trace/capture.hpp"

namespace steep::detail {
namespace {

// What a generator skips after a loop whose passes are not known.
constexpr std::uint64_t kUnknownDraws = std::uint64_t{1} << 32;

class LoopRecorder final : public Body {
 public:
  explicit LoopRecorder(const LoopRequest& request)
      : Body(request.name, Kind::Loop),
        request_(request),
        enclosing_(find<LoopRecorder>(outer())),
        pass_(record_counter(scope(), request.passes)) {
    if (enclosing_ != nullptr) active = enclosing_->active;
  }

  RecordedPass run(std::vector<Shape>& shapes) {
    start_state(shapes);
    if (request_.test) {
      active = carries_.back();
      const Value holds = request_.test(pass_);
      active = exactly(fn::bit_and, carries_.back(), holds);
    }
    request_.body(pass_);
    require_all_listed(*this, request_.variables);
    close(next_state());
    return std::move(result_);
  }

  Value draw_number(Stream& stream) {
    const Value rest = enclosing_ != nullptr ? enclosing_->draw_number(stream) : record_constant(stream.draw);
    auto draws = std::ranges::find(draws_, &stream, &Draws::stream);
    if (draws == draws_.end())
      draws = draws_.insert(draws, {&stream, stream.draw, record_parameter(scope(), Type::U64, {})});
    return exactly(fn::mad24, convert(pass_, Type::U64), draws->in_each_pass, rest);
  }

  std::optional<Value> active;

 private:
  struct Draws {
    Stream* stream;
    std::uint64_t first;
    Value in_each_pass;  // a Parameter, since the number is known only when the body is complete
  };

  void start_state(std::vector<Shape>& shapes) {
    for (const Value* variable : request_.variables) {
      result_.firsts.push_back(own_elements(request_.name, *variable));
      result_.is_written_by_element.push_back(has_writes(*variable));
    }
    if (request_.test) result_.firsts.push_back(active.value_or(record_constant(true)));
    shapes.resize(result_.firsts.size());
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      const Value& first = result_.firsts[k];
      shapes[k] = broadcast(request_.name, shapes[k], first.shape());
      carries_.push_back(shapes[k].size() == 0 ? spread(first, shapes[k])
                                               : record_parameter(scope(), first.type(), shapes[k]));
      if (k < request_.variables.size()) assign(*request_.variables[k], carries_[k]);
    }
  }

  std::vector<Value> next_state() {
    // With a single truth value, all elements leave together.
    const bool leave_apart = request_.test && active && active->shape().size() != 1;
    std::vector<Value> next;
    for (std::size_t k = 0; k < request_.variables.size(); ++k) {
      const Value& variable = *request_.variables[k];
      if (has_writes(variable)) result_.is_written_by_element[k] = true;
      const Value own = own_elements(request_.name, variable);
      const bool lacks_first = result_.firsts[k].shape().size() == 0 && own.shape().size() != 0;
      next.push_back(leave_apart && !lacks_first ? exactly(fn::cond, *active, own, carries_[k]) : own);
    }
    if (request_.test && active) next.push_back(*active);
    return next;
  }

  void close(const std::vector<Value>& next) {
    std::vector<Value> parameters, outputs;
    for (std::size_t k = 0; k < next.size(); ++k) {
      const Shape& shape = carries_[k].shape();
      result_.next_shapes.push_back(next[k].shape());
      if (next[k].shape().size() != 0)
        outputs.push_back(shape.size() != 0 && broadcasts_to(next[k].shape(), shape) ? spread(next[k], shape)
                                                                                     : next[k]);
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
    if (request_.passes == 0) all = kUnknownDraws;
    return each;
  }

  const LoopRequest& request_;
  LoopRecorder* enclosing_;
  Value pass_;
  std::vector<Value> carries_;
  std::vector<Draws> draws_;
  RecordedPass result_;
};

}  // namespace

RecordedPass record_pass(const LoopRequest& request, std::vector<Shape>& shapes) {
  return LoopRecorder(request).run(shapes);
}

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
  const auto* const loop = Body::find<LoopRecorder>();
  return loop != nullptr ? loop->active : std::nullopt;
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
