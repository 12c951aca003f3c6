// Writes a kernel's body. Each value is named once, in the outermost block where its operands exist.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/ir/function.hpp"
#include "jit/source/target.hpp"

namespace steep::detail::jit {

struct Block {
  Block* parent = nullptr;
  int depth = 0;
  bool open = true;
  std::string text = {};
};

/// An OpenCL value that does not change within its block.
struct Term {
  std::string text;
  Type type{};
  int width = 1;           ///< 1 when every lane has the same value
  Block* block = nullptr;  ///< null for literals and kernel arguments

  /// The text with `lanes` lanes.
  std::string widened(int lanes) const;
  bool in_scope() const { return block == nullptr || block->open; }
};

class Code {
 public:
  Code(const Target& target, Type index_type) : target_(target), index_type_(index_type) {}

  const Target& target() const { return target_; }
  /// The type of positions and extents.
  Type index_type() const { return index_type_; }

  /// Names an expression of `operands` alone. An equal one is reused, and an invariant one leaves its loops.
  Term let(Type, int width, const std::string& expression, std::initializer_list<Term> operands);
  /// Names an expression in the current block. It may read variables.
  Term read(Type, int width, std::string_view expression, std::string_view name = {});
  /// A function of the table. `fast` allows the device's native form.
  Term apply(const Function&, Type domain, std::span<const Term> operands, bool fast = false);
  Term apply(std::string_view function, std::initializer_list<Term> operands);
  Term convert(const Term&, Type);

  std::string new_name(std::string_view stem);
  void line(std::string_view statement) { add_line(*current_, statement); }
  static void add_line(Block&, std::string_view statement);

  /// Starts `header {`. A block's text joins its parent's when it closes, after all that left it.
  void open(std::string_view header);
  void close();
  /// The outermost block in which all of these exist.
  Block* deepest(std::span<const Term>);
  Block* current() const { return current_; }
  /// Writes to another open block from now on.
  void enter(Block* block) { current_ = block; }

  /// Nothing leaves the current block from now on, because what it reads is written before it.
  void keep_within() { outermost_ = current_; }

  const std::string& text() const { return blocks_.front().text; }

 private:
  Term let(Type, int width, const std::string& expression, std::span<const Term> operands);

  Target target_;
  Type index_type_;
  std::deque<Block> blocks_{Block{}};
  Block* current_ = &blocks_.front();
  Block* outermost_ = current_;
  std::unordered_map<std::string, Term> known_;
  std::unordered_map<std::string, int> name_counts_;
};

/// A block that closes at the end of the C++ scope.
class Scope {
 public:
  Scope(Code& code, std::string_view header) : code_(code) { code.open(header); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { code_.close(); }

 private:
  Code& code_;
};

}  // namespace steep::detail::jit
