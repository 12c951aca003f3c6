// Records for_range and while_loop. Elements that have left a loop keep their state through ordinary selects, so an
// engine may run a loop for any group of elements until the last of them is done.
#include "lib/language/loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <steep/loops.hpp>
#include <steep/rearrange.hpp>

#include "core/support/log.hpp"
#include "lib/language/compose.hpp"
#include "lib/language/tangents.hpp"
#include "lib/language/undo.hpp"
#include "lib/language/writes.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {
namespace {

// What a generator skips after a loop whose passes are not known.
constexpr std::uint64_t kUnknownDraws = std::uint64_t{1} << 32;

struct Request {
  std::string_view name;
  std::uint64_t passes;  // 0 if the test decides
  std::function<Value(const Value& pass)> test;
  std::function<void(const Value& pass)> body;
};

std::vector<Value*> variables_of(std::string_view name, LoopState state) {
  std::vector<Value*> variables;
  for (Value* const variable : state) {
    if (std::ranges::count(variables, variable) != 0)
      throw ArgumentError(fmt::format("{}: an array is in the state list twice", name));
    if (variable != nullptr) variables.push_back(variable);
  }
  return variables;
}

void require_all_listed(const Body& body) {
  const std::vector<Value> others = body.assigned();
  if (others.empty()) return;
  throw ArgumentError(fmt::format("{}: the body changes an array of {}[{}] that is not in the state list after it",
                                  body.name(), name_of(others[0].type()), to_string(others[0].shape())));
}

/// One attempt to record a loop, with given shapes for its variables. Unless it is finished, it changes nothing.
class Recording {
 public:
  static inline thread_local constinit Recording* innermost = nullptr;

  /// `shapes` has one for each variable, and then those of the mask and the fault codes.
  Recording(const Request& request, std::span<Value* const> variables, const LoopTangents& tangents,
            std::vector<Shape>& shapes)
      : request_(request),
        variables_(variables),
        tangents_(tangents),
        shapes_(shapes),
        outer_(innermost),
        body_(request.name, true) {
    for (const Value* variable : variables) originals_.push_back(*variable);
    innermost = this;
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() {
    for (std::size_t k = 0; k < variables_.size(); ++k) *variables_[k] = std::move(originals_[k]);
    for (const auto& [stream, draws] : draws_) stream->draw = draws.first;
    innermost = outer_;
  }

  /// The variables' values after the loop, and then its fault codes if it has any. Nothing if a shape had to grow.
  std::optional<std::vector<Value>> run(std::vector<bool>& by_element) {
    open();
    std::optional<Value> chain;
    if (request_.test) {
      const Value holds = request_.test(pass_);
      active_ = exactly("and", carries_[mask()], holds);
      if (active_->shape().size() != 0)
        chain = body_.record({.kind = Kind::While, .type = Type::Bool}, active_->shape(), {&pass_, &*active_});
    }
    request_.body(pass_);
    const std::vector<Value> next = next_values(by_element);
    require_all_listed(body_);
    if (grow(next)) return {};
    number_draws();
    return close(next, chain.value_or(pass_));
  }

  Value draw_number(Stream& stream) {
    const Value rest = outer_ != nullptr ? outer_->draw_number(stream) : record_constant(stream.draw);
    Value number = exactly("mad24", convert(pass_, Type::U64), 0, rest);
    draws_.try_emplace(&stream, Draws{stream.draw, {}}).first->second.numbers.push_back(number);
    return number;
  }

  bool is_masked() const { return active_.has_value(); }

  void report(const Value& codes) {
    const Value checked = active_ ? exactly("cond", *active_, codes, 0) : codes;
    faults_ = exactly("max", faults_.value_or(carries_[codes_at()]), checked);
  }

 private:
  struct Draws {
    std::uint64_t first;
    std::vector<Value> numbers;  // each waits for the step from one pass to the next
  };

  std::size_t mask() const { return variables_.size(); }
  std::size_t codes_at() const { return variables_.size() + 1; }

  void open() {
    if (outer_ != nullptr) active_ = outer_->active_;
    for (const Value* variable : variables_) firsts_.push_back(own_elements(request_.name, *variable));
    tangents_.load(firsts_);
    firsts_.push_back(active_.value_or(record_constant(true)));
    firsts_.push_back(record_constant(std::uint64_t{0}));
    const Operation loop{.kind = Kind::Loop, .type = Type::I64};
    const Value passes = record_constant(static_cast<std::int64_t>(request_.passes));
    pass_ = request_.passes == 0 ? body_.record(loop, {}, {}) : body_.record(loop, {}, {&passes});
    for (std::size_t k = 0; k < firsts_.size(); ++k) {
      const Value& first = firsts_[k];
      shapes_[k] = broadcast(request_.name, shapes_[k], first.shape());
      carries_.push_back(shapes_[k].size() == 0
                             ? spread(first, shapes_[k])
                             : body_.record({.kind = Kind::Carry, .type = first.type()}, shapes_[k], {&pass_, &first}));
      if (k < variables_.size()) *variables_[k] = carries_[k];
    }
    tangents_.attach(carries_);
    if (request_.test) active_ = carries_[mask()];
  }

  /// Takes the values out of the variables.
  std::vector<Value> next_values(std::vector<bool>& by_element) {
    std::vector<Value> next;
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      by_element[k] = Body::writes_of(*variables_[k]) || Body::writes_of(originals_[k]);
      next.push_back(own_elements(request_.name, std::exchange(*variables_[k], carries_[k])));
      if (firsts_[k].shape().size() == 0 && next[k].shape().size() != 0)
        throw ShapeError(fmt::format("{}: state array {} is empty, so it needs a first value", request_.name, k + 1));
    }
    tangents_.load(next);
    for (std::size_t k = 0; k < next.size(); ++k) {
      if (request_.test && active_) next[k] = exactly("cond", *active_, next[k], carries_[k]);
    }
    next.push_back(request_.test && active_ ? *active_ : carries_[mask()]);
    next.push_back(faults_.value_or(carries_[codes_at()]));
    return next;
  }

  bool grow(const std::vector<Value>& next) {
    const std::vector<Shape> before = shapes_;
    for (std::size_t k = 0; k < next.size(); ++k) shapes_[k] = broadcast(request_.name, shapes_[k], next[k].shape());
    return shapes_ != before;
  }

  void number_draws() {
    for (auto& [stream, draws] : draws_) {
      const std::uint64_t step = stream->draw - draws.first;
      if (request_.passes == 0 && step >= kUnknownDraws) {
        throw ArgumentError(fmt::format(
            "{}: the draws cannot be numbered, because a loop inside this one draws too and neither has host bounds",
            request_.name));
      }
      if (std::uint64_t all = 0; __builtin_mul_overflow(request_.passes, step, &all))
        throw ArgumentError(fmt::format("{}: its passes take more than the 2^64 draws of a generator", request_.name));
      for (const Value& number : draws.numbers) number.node().numbers[0] = step;
    }
    for (auto& [stream, draws] : draws_)
      draws.first += request_.passes == 0 ? kUnknownDraws : request_.passes * (stream->draw - draws.first);
  }

  std::vector<Value> close(const std::vector<Value>& next, Value chain) {
    const auto is_carried = [&](std::size_t k) { return shapes_[k].size() != 0; };
    for (std::size_t k = 0; k < next.size(); ++k) {
      const bool used = k < variables_.size() || (k == mask() ? bool{request_.test} : faults_.has_value());
      if (used && is_carried(k))
        chain =
            body_.record({.kind = Kind::Next, .type = next[k].type()}, shapes_[k], {&carries_[k], &next[k], &chain});
    }
    const Value end = body_.record({.kind = Kind::EndLoop, .type = Type::I64}, {}, {&pass_, &chain});
    body_.end_loop();
    std::vector<Value> results;
    for (std::size_t k = 0; k < next.size(); ++k) {
      if (k < variables_.size() || (k == codes_at() && faults_))
        results.push_back(is_carried(k) ? body_.record_exit(carries_[k], end) : carries_[k]);
    }
    return results;
  }

  const Request& request_;
  std::span<Value* const> variables_;
  const LoopTangents& tangents_;
  std::vector<Shape>& shapes_;
  Recording* outer_;
  Body body_;
  Value pass_{Type::I64};
  std::vector<Value> originals_, firsts_, carries_;
  std::optional<Value> active_, faults_;
  std::map<Stream*, Draws> draws_;
};

void record_loop(const Request& request, std::vector<Value*> variables) {
  const Undo undo(variables);
  const std::size_t listed = variables.size();
  const LoopTangents tangents(variables);
  std::vector<Shape> shapes(variables.size() + 2);
  std::vector<bool> by_element(variables.size());
  std::optional<std::vector<Value>> results;
  while (!results) results = Recording(request, variables, tangents, shapes).run(by_element);
  tangents.attach(*results);

  const bool faulty = results->size() > variables.size() && !report_to_loop(results->back());
  for (std::size_t k = 0; k < listed; ++k) {
    const Value result = faulty ? with_fault((*results)[k], results->back()) : (*results)[k];
    by_element[k] ? write_own_elements(*variables[k], result) : assign(*variables[k], result);
  }
}

/// Records each pass anew, under the same rules for its body.
void loop_on_host(std::int64_t begin, std::int64_t end, const LoopBody& pass, std::span<Value* const> variables) {
  const Undo undo(variables);
  for (std::int64_t k = begin; k < end; ++k) {
    std::vector<std::pair<Value, Body::Writes>> next;
    {
      std::vector<Value> before;
      for (const Value* variable : variables) before.push_back(*variable);
      Body body("for_range", false);
      pass(record_constant(k));
      for (std::size_t n = 0; n < variables.size(); ++n) {
        next.emplace_back(seen_through(*variables[n]), Body::writes_of(*variables[n]));
        *variables[n] = before[n];
      }
      require_all_listed(body);
    }
    for (std::size_t n = 0; n < variables.size(); ++n) {
      Value& variable = *variables[n];
      next[n].second ? void(variable = Body::current()->alias(variable, next[n].first, next[n].second))
                     : assign(variable, next[n].first);
    }
  }
}

}  // namespace

Value draw_number(Stream& stream) {
  Undo::note(stream);
  if (Recording::innermost != nullptr) return Recording::innermost->draw_number(stream);
  // With a high half that it knows to be 0, a compiler takes a round of the generator out of a rolled loop.
  return stream.draw <= UINT32_MAX ? record_constant(static_cast<std::uint32_t>(stream.draw))
                                   : record_constant(stream.draw);
}

bool is_masked() { return Recording::innermost != nullptr && Recording::innermost->is_masked(); }

bool report_to_loop(const Value& codes) {
  if (Recording::innermost == nullptr || (codes.node().scope == 0 && !is_masked())) return false;
  Recording::innermost->report(codes);
  return true;
}

void require_no_loop(const char* action) {
  if (Recording::innermost == nullptr) return;
  throw LeavesKernel(
      fmt::format("{}: a generator cannot be {} inside the loop, because its position changes with the pass",
                  Body::current()->name(), action));
}

void replace(Stream& stream, const Stream& next, const char* action) {
  require_no_loop(action);
  Undo::note(stream);
  stream = next;
}

void for_range(std::int64_t begin, std::int64_t end, const LoopBody& body, LoopState state) {
  const std::vector<Value*> variables = variables_of("for_range", state);
  if (begin >= end) return;
  const std::uint64_t passes = static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(begin);
  if (passes > INT32_MAX)
    throw ArgumentError(
        fmt::format("for_range: {} passes are more than the {} that a loop may have", passes, INT32_MAX));
  try {
    return record_loop({"for_range", passes, {}, [&](const Value& pass) { body(exactly("add", pass, begin)); }},
                       variables);
  } catch (const LeavesKernel& cause) {
    log(Topic::Schedule, "{} passes are recorded one by one. {}", passes, cause.what());
  }
  loop_on_host(begin, end, body, variables);
}

void for_range(const Value& begin, const Value& end, const LoopBody& body, LoopState state) {
  record_loop({"for_range", 0, [&](const Value& pass) { return exactly("isless", exactly("add", pass, begin), end); },
               [&](const Value& pass) { body(exactly("add", pass, begin)); }},
              variables_of("for_range", state));
}

void while_loop(const std::function<Value()>& test, const std::function<void()>& body, LoopState state) {
  record_loop({"while_loop", 0, [&](const Value&) { return test(); }, [&](const Value&) { body(); }},
              variables_of("while_loop", state));
}

}  // namespace steep::detail
