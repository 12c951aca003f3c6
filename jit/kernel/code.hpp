// Builds a kernel's body. Each value is named once, in the outermost block where its operands exist.
//
//     const Value k = code.counter("k", Type::I32);               const int v0 = width * height;
//     const Scope loop(code, For{k, 0, k < depth, k + 1});        for (int k = 0; k < depth; ++k) {
//     code.store(out, k * code.let(width * height), k);             out[k * v0] = k;
//                                                                 }
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "jit/kernel/statement.hpp"
#include "jit/source/target.hpp"

namespace steep::detail::jit {

using statement::For;
using statement::If;
using statement::While;
/// Opens the other branch of the If that has just closed.
struct Else {};

class Code {
 public:
  Code(const Target& target, Type index_type) : target_(target), index_type_(index_type) {}
  // Values and statements point into its blocks.
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;

  const Target& target() const { return target_; }
  /// The type of positions and extents.
  Type index_type() const { return index_type_; }
  /// stem0, then stem1 ...
  std::string new_name(std::string_view stem);

  /// Names a value. An equal one is reused, and an invariant one leaves its loops, so no variable or memory that it
  /// reads may change from now on. A name or a literal stands for itself.
  Value let(const Value&);
  /// Names a value in the current block. It may read variables and memory that change.
  Value read(const Value&, std::string_view name = {});
  /// What `let` gave this name to, or an empty value.
  Value definition_of(const Value& name) const;
  /// If that is a sum, its two terms.
  std::optional<std::pair<Value, Value>> terms_of(const Value& name) const;

  /// Names the result of a function of the table.
  Value apply(const Function&, Type domain, std::span<const Value> operands, bool fast = false);
  /// The last operand's type selects the overload.
  Value apply(const Function&, std::initializer_list<Value> operands);
  Value convert(const Value&, Type);

  Value variable(std::string name, ValueType, const Value& first = {}, Space = Space::Private);
  bool is_variable(const Value& name) const { return variables_.contains(name); }
  /// Gives a pointer to `count` elements.
  Value array(std::string name, ValueType element, std::size_t count, Space = Space::Private,
              std::size_t alignment = 0);
  /// From now on, local arrays lie in one pool. Each call starts again at its beginning, so a barrier must come before.
  void reuse_local_memory();
  /// These spread a scalar over the lanes of their destination.
  void assign(const Value& variable, const Value&);
  void store(const Value& array, const Value& position, const Value&);
  void store(const Value& array, const Index&, const Lanes&, const Value&, const Value& skips_cache = {});

  void add(statement::Any statement) { current_->statements.push_back(std::move(statement)); }
  void break_if(const Value& condition) { add_if(condition, statement::Break{}); }
  void continue_if(const Value& condition) { add_if(condition, statement::Continue{}); }

  /// The counter of a For that is about to open in the current block. It exists only within that loop.
  Value counter(std::string name, Type);
  /// Each starts a block and makes it current.
  void open(If);
  void open(Else);
  void open(For);
  void open(While);
  void open(statement::Nested);
  /// The current block joins its parent, after all the values that left it.
  void close();

  /// The outermost block in which all of these exist.
  Block* deepest(std::span<const Value>) const;
  Block* current() const { return current_; }
  /// Writes to another open block from now on. Gives the one that was current.
  Block* enter(Block*);
  /// Nothing leaves the current block until it closes, because what it reads is written before it.
  void keep_within() { outermost_.push_back(current_); }

  /// If not 0, every launch has work-groups of this size, and the driver has to allow that.
  std::size_t required_group = 0;

  Block& body() { return blocks_.front(); }
  const Block& body() const { return blocks_.front(); }

 private:
  Block* new_block();
  void open(Block* block, statement::Any owner);
  Value take_from_pool(ValueType element, std::size_t count);
  void add_if(const Value& condition, statement::Any);

  Target target_;
  Type index_type_;
  std::deque<Block> blocks_{Block{}};
  Block* current_ = &blocks_.front();
  std::vector<Block*> outermost_{current_};  // the last one applies
  ValueMap names_, definitions_;             // each the inverse of the other
  ValueSet variables_;
  std::unordered_map<std::string, int> name_counts_;
  Value pool_;
  std::size_t pool_used_ = 0;
};

/// A block that closes at the end of the C++ scope.
class Scope {
 public:
  template <class Header>
  Scope(Code& code, Header header) : code_(code) {
    code.open(std::move(header));
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { code_.close(); }

 private:
  Code& code_;
};

}  // namespace steep::detail::jit
