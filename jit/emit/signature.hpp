// A generated kernel's parameters. Each is declared when the body first asks for it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "jit/emit/arguments.hpp"
#include "jit/kernel/print.hpp"
#include "jit/plan/independent.hpp"

namespace steep::detail::jit {

class Signature {
 public:
  Signature(const Inlined& program, Code& code) : program_(program), code_(code) {}
  /// For the body of a loop in the same kernel.
  Signature(const Inlined& body, const Signature& outer)
      : most_arrays(outer.most_arrays),
        argument_bytes(outer.argument_bytes),
        known(outer.known),
        independent(outer.independent),
        program_(body),
        code_(outer.code_),
        declared_(outer.declared_) {}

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
  /// Memory of a kernel of several stages. It is Shared if the kernel has other names for it.
  Value slot(Id number, Type, Parameter::Use);
  Value meetings();
  Value progress();
  Value first_pass();
  /// The number of a GPU's work item. There can be too many for one launch only if the program needs 64-bit indices,
  /// or if the grid is `padded` to many times its elements.
  Value work_item(bool padded = false);

  /// Arrays that may share their memory with another argument.
  std::set<Id> aliased;
  /// The most arrays that the kernel will ask for. With fewer, more numbers fit its arguments.
  std::size_t most_arrays = kMostBufferArguments;
  /// Whether what is declared from now on belongs to a rider.
  bool of_rider = false;

  // These are for a kernel of several stages.
  std::size_t argument_bytes = 0;  ///< that the device takes, if more than the least
  const Known* known = nullptr;
  AxisSet independent = 0;
  std::map<Id, Value> arrays;  ///< that are no arguments of their own
  Id phase = 0;                ///< whose Geometry is meant, in one launch
  Value item;                  ///< stands for the work item's number there

  const Arguments& arguments() const { return declared_->arguments; }
  std::vector<Parameter> parameters() const;

 private:
  /// `name` is numbered unless only one such argument can exist.
  Value declare(const Argument&, ValueType, std::string_view name, bool numbered,
                Parameter::Use = Parameter::Use::Read);
  bool has_room_for_scalar() const;
  Value scalar(const Argument&, std::string_view stem);
  /// The number whose bits are in a 64-bit word.
  Value unpack(Type, const Value& word);

  const Inlined& program_;
  Code& code_;
  struct Declared {
    Arguments arguments;
    std::vector<Parameter> parameters;  // one for each passed argument
    Value first_item = named("first_item", {Type::U64});
    std::size_t scalar_count = 0, scalar_bytes = 0;
  };
  std::shared_ptr<Declared> declared_ = std::make_shared<Declared>();
};

}  // namespace steep::detail::jit
