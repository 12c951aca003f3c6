// Keeps the history of the arrays that depend on the parameters of a derivative, until its function has returned.
//
// A node lets go of its operands once it is stored. But a function may read or evaluate its intermediate results, and
// must still be differentiated from its start. So the parameters have a mark, which all that follows from them
// inherits, and a marked node keeps its operands for as long as a tape with no higher mark is open.
#pragma once

#include <span>
#include <thread>
#include <vector>

#include "lib/trace/capture.hpp"

namespace steep::detail {

class Tape {
 public:
  /// Gives each parameter a node of its own, so that other uses of the same array count as constants.
  explicit Tape(std::span<const Value> arrays);
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape();

  std::span<const Value> parameters() const { return parameters_; }
  /// All that has been recorded for a result since the tape began.
  Captured history_of(const Value& result) const;

  /// This thread's open tapes on whose parameters a node may depend.
  static std::vector<const Tape*> around(const Node&);
  /// Lets each open tape that needs the history of a node hold it. The caller has the node's `storing`.
  static void claim(Node&);

 private:
  struct Place;

  std::uint64_t mark_, first_order_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::vector<Value> parameters_;
  std::vector<NodeRef> claimed_;
  Place* place_;
};

}  // namespace steep::detail
