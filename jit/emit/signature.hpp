// A generated kernel's parameters. Each is declared when the body first asks for it.
#pragma once

#include <string>
#include <vector>

#include "core/ir/program.hpp"
#include "jit/emit/code.hpp"
#include "jit/emit/geometry.hpp"

namespace steep::detail::jit {

/// Where a launch finds an argument.
struct Argument {
  enum class From : std::uint8_t {
    Array,     ///< the buffer of instruction `id`
    Number,    ///< the Constant `id`
    Extent,    ///< of `id`, along `axis`
    Geometry,  ///< its `field`
    Table,     ///< the bindings' table
    Partials,  ///< the states of a reduction's pieces
    Arrivals,  ///< the count of those that are complete
    Overflow,  ///< a buffer with the numbers and extents that did not fit the argument list
  };
  From from{};
  Type type{};  ///< of a number
  Id id = 0;
  Axis axis{};
  std::size_t Geometry::* field = nullptr;

  bool operator==(const Argument&) const = default;
};

struct Arguments {
  std::vector<Argument> passed, overflow;
  bool takes_first_item = false;  ///< as Device::launch_line passes it
};

class Signature {
 public:
  Signature(const Program& program, Code& code) : program_(program), code_(code) {}

  std::string array(Id, bool written);
  Term number(Id);
  Term extent(Id, Axis);
  /// A field of Geometry, by its name.
  Term size(std::string_view name);
  /// An entry of the bindings' table.
  Term table(Type, const Term& position);
  std::string partials();
  std::string arrivals();
  /// The number of a GPU's work item. There can be too many for one launch only if the program needs 64-bit indices,
  /// or if the grid is `padded` to many times its elements.
  std::string work_item(bool padded = false);

  const Arguments& arguments() const { return arguments_; }
  /// The whole kernel around the code so far.
  std::string source(std::string_view name) const;

 private:
  /// `name` is numbered unless only one such argument can exist.
  std::string declare(const Argument&, std::string_view type, std::string_view name, bool numbered);
  Term scalar(const Argument&, std::string_view stem);
  Term unpack(Type, const std::string& word, const Term& position);

  const Program& program_;
  Code& code_;
  Arguments arguments_;
  std::vector<std::string> names_, declarations_;
  std::size_t scalar_count_ = 0;
};

}  // namespace steep::detail::jit
