// Lets a compiler pass work on the bodies of replayed loops, each of which is a trace like any other.
#pragma once

#include <map>
#include <optional>

#include "core/ir/rewriter.hpp"

namespace steep::detail::passes {

/// `change(loop)` gives a replayed loop's new body, or nothing. This gives nothing if no body has changed.
template <class Change>
std::optional<Trace> with_replayed_bodies_changed(const Trace& trace, Change change) {
  std::map<Id, Trace> bodies;
  for (Id id = 0; id < trace.program.size() && !trace.program.bodies.empty(); ++id) {
    if (!is_replayed_loop(trace.program[id].op)) continue;
    if (std::optional<Trace> body = change(id)) bodies.emplace(id, std::move(*body));
  }
  if (bodies.empty()) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    if (bodies.contains(id)) rewriter.copy_with_body(id, std::move(bodies.at(id)));
  });
}

}  // namespace steep::detail::passes
