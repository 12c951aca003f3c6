// Records the body of a for_range or a while_loop once, for given shapes of its state.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/program.hpp"
#include "lib/language/loop_variables.hpp"
#include "lib/language/writes.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {

struct LoopRequest {
  std::string_view name;
  LoopVariables& variables;
  std::uint64_t passes;  ///< 0 if the test decides
  std::function<Value(const Value& pass)> test;
  std::function<void(const Value& pass)> body;
  /// A loop with a test may start after some passes of its own, with the elements that have stayed in it.
  std::int64_t first_pass = 0;
  std::optional<Value> staying = {};
  StateOwners owners = {};
};

/// The state of a loop is its variables, and then the mask of the elements that are still in it, if it has a test.
struct RecordedPass {
  /// If these are not the request's, nothing else has been recorded, and the body must be recorded again with them.
  StateOwners owners;
  std::vector<Value> firsts;
  std::vector<Shape> next_shapes;  ///< before they are broadcast
  /// For each variable, whether the iterations of a parallel_for around the loop each write their own element of it.
  std::vector<bool> is_written_by_element;
  std::map<Stream*, std::uint64_t> draws;  ///< how far each generator moves in the whole loop

  /// The body's carries are the parts of the state that are not empty.
  std::vector<std::size_t> carried;
  std::vector<Value> operands;  ///< of the loop, but for its passes
  Trace body;
};

/// It leaves every variable and generator as it was. Each carry has at least the shape in `shapes`, and a next value is
/// spread to that if it can be.
RecordedPass record_pass(const LoopRequest&, std::vector<Shape>& shapes);

/// Records the first pass of a loop with a test outside any body, so that its state may change shape. Gives the
/// elements that stay.
Value record_single_pass(const LoopRequest&);

/// Throws ArgumentError if a body has changed an array from outside that is not one of these.
void require_all_listed(const Body&, std::span<Value* const> variables);

}  // namespace steep::detail
