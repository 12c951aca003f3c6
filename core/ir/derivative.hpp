// The algebra in which a row of the function table states its derivative.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace steep::detail {

class Algebra;

/// A host number, or an array that an Algebra knows by its `id`. Terms with a factor of the number 0 drop out.
struct Symbol {
  constexpr Symbol(double value = 0) : number(value) {}
  Symbol(Algebra& owner, std::size_t name) : algebra(&owner), id(name) {}
  bool is_zero() const { return algebra == nullptr && number == 0; }
  bool operator==(const Symbol&) const = default;

  Algebra* algebra = nullptr;
  std::size_t id = 0;
  double number = 0;
};

class Algebra {
 public:
  /// Records a function of the table.
  virtual Symbol call(std::string_view function, std::span<const Symbol> operands) = 0;

 protected:
  ~Algebra() = default;
};

/// A function's operands and result, and the derivatives of the operands by one parameter.
struct Dual {
  Symbol a, b, c, y, da, db, dc;
};
using Derivative = Symbol (*)(const Dual&);

namespace symbolic {

/// One of the operands must be an array.
Symbol f(std::string_view function, const Symbol& a);
Symbol f(std::string_view function, const Symbol& a, const Symbol& b);
Symbol f(std::string_view function, const Symbol& a, const Symbol& b, const Symbol& c);

Symbol select(const Symbol& mask, const Symbol& yes, const Symbol& no);
/// `d * slope`, but 0 where d is, so that an infinite slope does not spoil what has not moved.
Symbol guarded(const Symbol& d, const Symbol& slope);
Symbol digamma(const Symbol&);

}  // namespace symbolic

Symbol operator-(const Symbol&);
Symbol operator+(const Symbol&, const Symbol&);
Symbol operator-(const Symbol&, const Symbol&);
Symbol operator*(const Symbol&, const Symbol&);
Symbol operator/(const Symbol&, const Symbol&);

}  // namespace steep::detail
