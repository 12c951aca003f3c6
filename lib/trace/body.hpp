// The bodies of parallel_for, for_range and while_loop that this thread is recording.
//
// A body does two things. It gives a scope to the nodes that depend on a loop's pass, so that they can be told from
// those around it. And it notes each variable and generator that is changed, so that it can tell a loop's state from
// local arrays, and can put everything back after an exception.
#pragma once

#include <map>
#include <steep/random.hpp>
#include <string_view>
#include <vector>

#include "lib/trace/node.hpp"

namespace steep::detail {

class Body {
 public:
  enum class Kind {
    Loop,      ///< It has a scope of its own.
    Recorded,  ///< Nothing can be read or evaluated in it.
    Undoable,  ///< It only notes the changes.
  };

  Body(std::string_view name, Kind);
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;
  /// Puts back what has changed since it began, unless that was kept.
  virtual ~Body();

  /// The innermost body, if nothing can be evaluated in it.
  static const Body* recording() { return innermost_ != nullptr && innermost_->records_ ? innermost_ : nullptr; }
  /// The innermost body of a derived class.
  template <class Derived>
  static Derived* find(Body* from = innermost_) {
    for (Body* body = from; body != nullptr; body = body->outer_) {
      if (auto* const derived = dynamic_cast<Derived*>(body)) return derived;
    }
    return nullptr;
  }
  /// That of the innermost loop, or 0.
  static std::uint64_t innermost_scope();
  /// Throws if a node belongs to a loop that has ended.
  static void require_open(const Node&);

  /// These are called before a change.
  static void note(Value& variable) {
    if (innermost_ != nullptr) innermost_->add(variable, variable);
  }
  static void note(Stream&);
  /// These are called at the end of a life.
  static void forget(const Value& variable) noexcept;
  static void forget(Stream&) noexcept;

  std::string_view name() const { return name_; }
  std::uint64_t scope() const { return scope_; }
  Body* outer() const { return outer_; }
  /// The variables that were assigned and still exist, which are those from outside.
  std::vector<Value*> assigned() const;
  /// Lets the changes stand. A body around this one can still undo them.
  void keep_changes();

 private:
  struct Assignment {
    Value* variable;
    Value before;
  };
  void add(Value& variable, const Value& before);

  static inline thread_local constinit Body* innermost_ = nullptr;
  std::string_view name_;
  Body* outer_;
  std::uint64_t scope_;
  bool records_;
  std::vector<Assignment> assignments_;
  std::map<Stream*, Stream> streams_;
};

}  // namespace steep::detail
