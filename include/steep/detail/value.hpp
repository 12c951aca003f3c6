// The untyped handle behind every Array, and the library's entry points for making and reading one.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <steep/detail/type.hpp>
#include <steep/shape.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace steep::detail {

struct Node;
struct Function;

/// A user's reference to a node of the trace. Without a node it is an empty array.
class Value {
 public:
  explicit Value(Type type) noexcept : type_(type) {}
  /// Takes over one handle count of `node`.
  Value(Node* node, Type type) noexcept : node_(node), type_(type) {}
  Value(const Value& other) noexcept : node_(other.node_), type_(other.type_) {
    if (node_ != nullptr) retain(node_);
  }
  Value(Value&& other) noexcept : node_(std::exchange(other.node_, nullptr)), type_(other.type_) {}
  Value& operator=(Value other) noexcept {
    std::swap(node_, other.node_);
    type_ = other.type_;
    return *this;
  }
  ~Value() {
    if (is_noted_) end_life();
    if (node_ != nullptr) release(node_);
  }

  Type type() const noexcept { return type_; }
  const Shape& shape() const noexcept;
  Node& node() const noexcept;
  /// A loop's body has noted this variable's address, and must forget it again.
  void tell_at_end_of_life() noexcept { is_noted_ = true; }

 private:
  static void retain(Node*) noexcept;
  static void release(Node*) noexcept;
  void end_life() const noexcept;

  Node* node_ = nullptr;
  Type type_;
  bool is_noted_ = false;
};

/// An array, or a host number.
struct Operand {
  Operand(const Value& value) : array(&value) {}
  Operand(Number host_number) : number(host_number) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  Operand(T host_number) : number(host_number) {}

  const Value* array = nullptr;
  Number number;
};

/// The line of the user's program that asked for a result. As a default argument, it names the caller.
struct Site {
  explicit Site(const char* file_name = __builtin_FILE(), int line_number = __builtin_LINE())
      : file(file_name), line(line_number) {}
  const char* file;
  int line;
};

/// The row of the operation table with this name. Throws ArgumentError if there is none.
const Function& find_function(std::string_view name);
/// Records an elementwise function, with its operands converted to `type`.
Value apply(const Function&, Type type, std::initializer_list<Operand>);
Value convert(const Value&, Type);
/// The same elements, as another array. Evaluating it gives it memory of its own.
Value duplicate(const Value&);
Value full(Type, const Shape&, Number);
Value iota(Type, Axis, const Shape&);
Axis numbered_axis(std::size_t axis);

/// Copies `shape.batch` items of host data.
Value copy_items(Type, const Shape&, std::span<const void* const> items);
/// Copies `count` elements, which must fill the shape.
Value copy_elements(Type, const Shape&, const void* elements, std::size_t count);
/// Takes over `count` elements, which must fill the shape.
Value adopt_elements(Type, const Shape&, std::shared_ptr<void> elements, std::size_t count);

/// Gives a variable its next value. Assignments mark the period of a host loop, so a trace that
/// has grown too long, or pins too much memory, is evaluated here.
void assign(Value& variable, Value next);
/// Moves a variable's value out. In a loop's body it copies, since only an assignment can be watched and undone there.
Value take(Value& variable) noexcept;

/// Runs `allocate`, which needs about `bytes`. Throws OutOfMemory if the machine has less, and in place of bad_alloc.
void with_host_memory(std::size_t bytes, void (*allocate)(void*), void* state);
template <class Allocate>
void with_host_memory(std::size_t bytes, Allocate allocate) {
  with_host_memory(bytes, [](void* own) { (*static_cast<Allocate*>(own))(); }, &allocate);
}

void read_prefix(const Value&, void* out, std::size_t bytes, Site);
void read_items(const Value&, const std::vector<void*>& out, std::size_t bytes_each, Site);
/// Reads an array that must have exactly `count` elements.
void read_exactly(const char* operation, const Value&, void* out, std::size_t count, Site);

Value slice(const Value&, Axis, std::size_t begin, std::size_t end, std::size_t step);

}  // namespace steep::detail
