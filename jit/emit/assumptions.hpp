// What the fast version of a stencil's body takes for granted.
//
// The body is written inside an `if` whose condition is not known yet. A view that would have to test for an edge, or
// a load that would like its rows aligned, adds that to the condition and goes on without the test:
//
//     if (width % 4 == 0 && start == 1 && y + 1 < height ...) {
//       whole vectors, with no clamp and no select
//     } else {
//       the general version
//     }
//
// A GPU loads four elements at once only if they are aligned, so it has to know a shift along X, and a CPU then needs
// no register for it. In a loop, a small one is a hint in the Program. A wrong hint only makes the condition false.
#pragma once

#include <vector>

#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

class Assumptions {
 public:
  /// Opens the block of the fast version.
  explicit Assumptions(Code&);

  /// Adds a test that differs between vectors. False, and no effect, if it cannot be known before the block.
  bool add(const Value& test);
  /// The same for a test that holds in the whole launch or nowhere.
  bool add_for_all(const Value& test);
  /// Whether the lanes of an index may be taken to lie within an extent.
  bool add_inside(const Index&, int lanes, const Value& extent);
  /// Whether add_inside has left some vectors to the general version.
  bool excludes_edges() const { return excludes_edges_; }

  /// Closes the block. Gives the test of what was added for all.
  Value close();

 private:
  struct Interval {
    Value position, least, most;
  };

  bool is_known(const Value&) const;
  void narrow(Interval);
  bool add_to(std::vector<Value>&, const Value& test);
  Value all_of(std::vector<Value> tests, Value first);

  Code& code_;
  Block* block_;
  std::vector<Value> for_all_, for_each_;
  std::vector<Interval> intervals_;
  bool excludes_edges_ = false;
};

}  // namespace steep::detail::jit
