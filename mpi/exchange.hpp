// The collectives of a gradient's way back.
//
// A process with an empty stretch has recorded nothing, and so cannot know them. The first process that has elements
// announces each, and the empty ones follow.
#pragma once

#include "mpi/reduction.hpp"

namespace steep::detail::mpi {

/// Each method is collective. An operand is this process's part of an array that is split along X, but for `base`.
class Exchange {
 public:
  explicit Exchange(const Layout&);

  /// All that a process with an empty stretch calls before `agree_on`.
  void follow() const;

  /// These are for the others, who end with `dismiss`.
  Value reduce(const GlobalReduction&) const;
  /// The base, which all hold whole, plus every process's values. Those have the shape of the flat positions.
  Value scatter_add(const Value& base, const Value& flat, const Value& values) const;
  Value whole(const Value& part) const;
  std::size_t least(std::size_t) const;
  std::size_t greatest(std::size_t number) const { return ~least(~number); }
  void dismiss() const;

  /// Gives the elements that the first process with a stretch has. With `must_match`, it throws ArgumentError if this
  /// one has others.
  Value agree_on(std::string_view what, const Value&, bool must_match) const;

 private:
  enum class Kind { Reduce, ScatterAdd, Whole, Least, Dismiss };
  struct Announcement {
    Kind kind;
    Type type{};
    Shape shape = {};  ///< of the base, or of an empty part
    Reducer reducer{};
  };

  /// A follower has had it already.
  void announce(Announcement) const;
  void broadcast(void* data, std::size_t bytes) const;

  const Layout& layout_;
  const Group& group_;
  int leader_ = 0;
  bool has_followers_ = false;
};

}  // namespace steep::detail::mpi
