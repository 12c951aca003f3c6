// Reads a function of the device's own library. Engines may differ here, so the result feeds nothing.
#include "program.hpp"
#include "tests/support/ulps.hpp"

namespace steep::fuzz {
namespace {

/// The interpreter's own error, from the host's library.
constexpr double kHostUlps = 2;

template <class T>
struct BuiltIn {
  const char* source;  ///< with a, b and n as {0}, {1} and {2}
  double ulps;
  Array<T> (*apply)(const Array<T>& a, const Array<T>& b, const Arrayi32& n);
};

#define STEEP_UNARY(name, ulps) \
  {#name "({0})", ulps, [](const Array<T>& a, const Array<T>&, const Arrayi32&) { return name(a); }},
#define STEEP_BINARY(name, ulps) \
  {#name "({0}, {1})", ulps, [](const Array<T>& a, const Array<T>& b, const Arrayi32&) { return name(a, b); }},
#define STEEP_N(name, ulps) \
  {#name "({0}, {2})", ulps, [](const Array<T>& a, const Array<T>&, const Arrayi32& n) { return name(a, n); }},

// lgamma has no bound near its zeros, so it stays away from them.
template <class T>
const BuiltIn<T> kBuiltIns[] = {
    {"lgamma(abs({0}) + 3)", 16,
     [](const Array<T>& a, const Array<T>&, const Arrayi32&) { return lgamma(abs(a) + 3); }},
    STEEP_BINARY(nextafter, 0) STEEP_UNARY_BUILT_INS(STEEP_UNARY) STEEP_BINARY_BUILT_INS(STEEP_BINARY)
        STEEP_EXPONENT_BUILT_INS(STEEP_N)};

}  // namespace

void Program::read_built_in(const Term& operand) {
  const Term other = partner(operand.shape());
  const auto read_as = [&]<class T>(T, Type type) {
    const Term a = converted(operand, type), b = converted(other, type), n = converted(other, Type::I32);
    const BuiltIn<T>& function = dice_.one_of(kBuiltIns<T>);
    read({function.apply(a.as<T>(), b.as<T>(), n.as<std::int32_t>()),
          fmt::format(fmt::runtime(function.source), a.source, b.source, n.source)},
         function.ulps == 0 ? 0 : function.ulps + kHostUlps);
  };
  operand.type() == Type::F32 ? read_as(0.0F, Type::F32) : read_as(0.0, Type::F64);
}

}  // namespace steep::fuzz
