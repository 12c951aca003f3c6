// Continues the tree of core/ir/order.hpp above the segments.
#include "interp/segments.hpp"

#include <cstring>

#include "core/support/float_mode.hpp"
#include "interp/reducers.hpp"

namespace steep::detail::interp {
namespace {

template <class Visit>
void with_types(Reducer reducer, Type type, Visit visit) {
  const DefaultFloatMode mode;
  with_type(type, [&]<class T>(T element) { with_rule<T>(reducer, [&](const auto& rule) { visit(element, rule); }); });
}

template <class State>
Subtree packed(const State& state) {
  static_assert(sizeof state <= sizeof(Subtree));
  Subtree bytes{};
  std::memcpy(bytes.data(), &state, sizeof state);
  return bytes;
}

template <class Rule>
typename Rule::State unpacked(const Subtree& bytes) {
  typename Rule::State state{};
  std::memcpy(&state, bytes.data(), sizeof state);
  return state;
}

}  // namespace

std::vector<Reducer> state_reducers(Reducer reducer) {
  if (finds_position(reducer)) return {reducer == Reducer::ArgMin ? Reducer::Min : Reducer::Max, reducer};
  return reducer == Reducer::SquaredDeviations ? std::vector{Reducer::RunningMean, reducer} : std::vector{reducer};
}

Subtree subtree_of(Reducer reducer, Type type, const void* value, const void* last, std::size_t first,
                   std::size_t count) {
  Subtree subtree{};
  with_types(reducer, type, [&]<class T, class Rule>(T, const Rule& rule) {
    const auto state = Rule::resume(*static_cast<const T*>(value), last, first, count);
    // A single element has not met its lane's identity yet.
    subtree = packed(count == 1 ? Rule::combine(rule.identity, state) : state);
  });
  return subtree;
}

Subtree join_subtrees(Reducer reducer, Type type, const Subtree& left, const Subtree& right) {
  Subtree joined{};
  with_types(reducer, type, [&]<class T, class Rule>(T, const Rule&) {
    joined = packed(Rule::combine(unpacked<Rule>(left), unpacked<Rule>(right)));
  });
  return joined;
}

Number result_of(Reducer reducer, Type type, const Subtree& root) {
  Number result;
  with_types(reducer, type, [&]<class T, class Rule>(T, const Rule&) { result = Rule::finish(unpacked<Rule>(root)); });
  return result;
}

void join_segments(Reducer reducer, std::span<const Source> states, std::size_t segment_length, std::size_t length,
                   void* out) {
  const std::size_t results = states[0].shape.width, segments = states[0].shape.height;
  with_types(reducer, states[0].type, [&]<class T, class Rule>(T, const Rule&) {
    std::vector<typename Rule::State> row(segments);
    for (std::size_t result = 0; result < results; ++result) {
      for (std::size_t k = 0; k < segments; ++k) {
        const std::size_t at = k * results + result, first = k * segment_length;
        row[k] =
            Rule::resume(states[0].as<T>()[at], states.back().at(at), first, std::min(segment_length, length - first));
      }
      for (std::size_t gap = 1; gap < segments; gap *= 2) {
        for (std::size_t k = 0; k + gap < segments; k += 2 * gap) row[k] = Rule::combine(row[k], row[k + gap]);
      }
      static_cast<decltype(Rule::finish({}))*>(out)[result] = Rule::finish(row[0]);
    }
  });
}

}  // namespace steep::detail::interp
