// The statements of a kernel, and the blocks that hold them.
#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include "jit/kernel/memory.hpp"

namespace steep::detail::jit {

/// What a loop asks of the driver's compiler.
struct Unroll {
  enum class How : std::uint8_t { AsItLikes, Never, Fully, ByPasses };
  How how = How::AsItLikes;
  std::size_t passes = 0;
};
inline constexpr Unroll kNeverUnroll{Unroll::How::Never}, kUnrollFully{Unroll::How::Fully};
constexpr Unroll unroll_by(std::size_t passes) { return {Unroll::How::ByPasses, passes}; }

namespace statement {

/// Names a value that has no effects. It is dropped if nothing reads the name.
struct Define {
  Value name, value;
};
/// A variable, or an array if it has a count.
struct Declare {
  Value name;
  Space space = Space::Private;
  Value first = {};           ///< of a variable; it may be empty
  std::size_t count = 0;      ///< of an array's elements
  std::size_t alignment = 0;  ///< in bytes, if more than that of an element
};
struct Assign {
  Value variable, value;
};
/// With one lane, writes one element of the array. With more, the index is a ramp, or in global memory has offsets.
struct Store {
  Value array;
  Index index;
  Lanes lanes;
  Value value;
  Value skips_cache = {};  ///< a test that a whole, aligned vector in a CPU's global memory may have
};
/// A helper that is called for its effects.
struct Call {
  Value call;
};
struct Break {};
struct Continue {};
/// Waits for the whole work-group, and says in which memory its writes are then visible.
struct Barrier {
  bool local = false, global = false;
};

// Code::open gives each of these its body.

struct If {
  Value condition;
  Block* body = nullptr;
  Block* otherwise = nullptr;
};
struct For {
  Value counter;  ///< from Code::counter
  Value first;
  Value condition;  ///< empty if only a Break ends the loop
  Value next;       ///< the counter's value in the next pass
  Unroll unroll = {};
  Block* body = nullptr;
};
struct While {
  Value condition;
  Unroll unroll = {};
  Block* body = nullptr;
};
/// A block that runs once.
struct Nested {
  Block* body = nullptr;
};

using Any = std::variant<Nested, Define, Declare, Assign, Store, Call, Break, Continue, Barrier, If, For, While>;

}  // namespace statement

struct Block {
  Block* parent = nullptr;
  int depth = 0;
  bool open = true;
  statement::Any owner = {};  ///< the statement that joins the parent when this block closes
  std::vector<statement::Any> statements = {};
};

/// Of two blocks, one within the other, the inner one. Null stands for the whole kernel.
inline Block* deeper(Block* a, Block* b) { return a == nullptr || (b != nullptr && b->depth > a->depth) ? b : a; }

}  // namespace steep::detail::jit
