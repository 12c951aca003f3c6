// A generated kernel's parameters. Each is declared when the body first asks for it.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "jit/emit/arguments.hpp"
#include "jit/kernel/print.hpp"
#include "jit/plan/fuse.hpp"

namespace steep::detail::jit {

class Signature {
 public:
  Signature(const Inlined& program, Code& code) : program_(program), code_(code) {}

  Value array(Id, bool written);
  Value number(Id);
  Value extent(Id, Axis);
  /// A field of Geometry, by its name.
  Value size(std::string_view name);
  /// An entry of the bindings' table.
  Value table(Type, const Value& position);
  /// A pointer to bytes.
  Value partials();
  Value arrivals();
  /// The number of a GPU's work item. There can be too many for one launch only if the program needs 64-bit indices,
  /// or if the grid is `padded` to many times its elements.
  Value work_item(bool padded = false);

  /// Arrays that may share their memory with another argument.
  std::set<Id> aliased;
  /// The most arrays that the kernel will ask for. With fewer, more numbers fit its arguments.
  std::size_t most_arrays = kMostBufferArguments;
  /// Whether what is declared from now on belongs to a rider.
  bool of_rider = false;

  const Arguments& arguments() const { return arguments_; }
  std::vector<Parameter> parameters() const;

 private:
  /// `name` is numbered unless only one such argument can exist.
  Value declare(const Argument&, ValueType, std::string_view name, bool numbered,
                Parameter::Use = Parameter::Use::Read);
  Value scalar(const Argument&, std::string_view stem);
  /// The number whose bits are in a 64-bit word.
  Value unpack(Type, const Value& word);

  const Inlined& program_;
  Code& code_;
  Arguments arguments_;
  std::vector<Parameter> parameters_;  // one for each passed argument
  Value first_item_ = named("first_item", {Type::U64});
  std::size_t scalar_count_ = 0;
};

}  // namespace steep::detail::jit
