// Inline OpenCL: the user's own kernels, called between array statements.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <steep/array.hpp>
#include <steep/promotion.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace steep {

/// The size of a `__local` array, as a kernel argument.
template <class T>
struct Local {
  explicit Local(std::size_t count) : elements(count) {}
  std::size_t elements;
};
using Localf32 = Local<float>;
using Localf64 = Local<double>;
using Locali32 = Local<std::int32_t>;
using Localu32 = Local<std::uint32_t>;
using Locali64 = Local<std::int64_t>;
using Localu64 = Local<std::uint64_t>;

/// The number of work items. By default, one for each thing that the first array's parameter points to.
struct GlobalWork {
  explicit GlobalWork(std::size_t x, std::size_t y = 1, std::size_t z = 1) : size{x, y, z} {}
  std::array<std::size_t, 3> size;
};
/// The size of a work-group, which must divide the global size.
struct LocalWork {
  explicit LocalWork(std::size_t x, std::size_t y = 1, std::size_t z = 1) : size{x, y, z} {}
  std::array<std::size_t, 3> size;
};
/// Needed when the source holds several kernels.
struct KernelName {
  explicit KernelName(std::string_view kernel) : name(kernel) {}
  std::string name;
};
/// A macro with a number's exact value and type. Each set of definitions builds once.
struct Define {
  template <class T>
    requires std::is_arithmetic_v<T>
  Define(std::string_view macro, T value) : name(macro), number(value) {}
  std::string name;
  detail::Number number;
};
/// `TypeAs<float>("real")` defines the type `real`, and its vectors `real2` to `real16`.
template <class T>
struct TypeAs {
  explicit TypeAs(std::string_view alias) : name(alias) {}
  std::string name;
};
/// Promises that the kernel does not write to an array whose parameter lacks its `const`.
template <class T>
struct ReadOnly {
  explicit ReadOnly(const Array<T>& input) : array(input) {}
  Array<T> array;
};

namespace detail {
struct KernelCall;

/// Throws ArgumentError for a null pointer.
std::string_view c_string(const char*);
template <class Text>
std::string_view text_of(const Text& text) {
  if constexpr (std::is_convertible_v<const Text&, const char*>) {
    return c_string(text);
  } else {
    return text;
  }
}

/// Any string, and the line that gave it. As a temporary, it lives until the end of the statement that makes
/// a CL. So a CL that dies first was a temporary too, and one that outlives it is kept somewhere.
struct KernelSource {
  template <std::convertible_to<std::string_view> Text>
  KernelSource(const Text& source, Site where = Site()) : text(text_of(source)), site(where) {}
  std::string_view text;
  Site site;
  std::shared_ptr<void> statement = std::make_shared<char>();
};

/// As in Chai: an integer gives a `__local` pointer its length, and writes to a temporary are dropped.
struct ChaiRules {};

/// Arguments without their C++ types.
class UntypedCall {
 protected:
  explicit UntypedCall(const KernelSource&);
  UntypedCall(UntypedCall&&) noexcept;
  ~UntypedCall();

  void add_variable(Value&);
  void add_array(const Value&, bool promised_read_only);
  void add_variable(Complex&);
  void add_array(const Complex&, bool promised_read_only);
  void add_number(Number);
  void add_bytes(const void*, std::size_t);
  void add_local(std::size_t elements, std::size_t element_size, const Type*);
  void add_type(const std::string& name, Type);
  void add(const GlobalWork&);
  void add(const LocalWork&);
  void add(const KernelName&);
  void add(const Define&);
  void add(const ChaiRules&);
  void launch();
  /// Launches a call that was written as one statement. Throws if a named one was forgotten.
  void end(bool known_temporary);

 private:
  KernelCall& pending();

  std::unique_ptr<KernelCall> call_;
};
}  // namespace detail

/// One call of an OpenCL kernel. It runs on the device whatever the engine setting.
///
///     CL("__kernel void scale(__global float* a, float k) { a[get_global_id(0)] *= k; }") << a << 2.0f;
///
/// Arguments are checked against the kernel's signature, and numbers convert to the declared type.
/// A writable parameter gives its array a new value; earlier copies keep the old one. Work sizes,
/// KernelName, Define and TypeAs may stand anywhere among the arguments.
///
/// The call is made once: by run(), or else at the end of its statement. A CL that is kept in a
/// variable needs run(), and throws if it dies holding arguments without it. Moving a CL disarms the
/// source. While an exception unwinds, the destructor does nothing.
///
/// An array that the kernel only reads is taken as it is when given. A variable that the kernel writes is
/// taken as it is at the call, so it must live until then.
class CL : detail::UntypedCall {
 public:
  template <class... Args>
  explicit CL(const detail::KernelSource& source, Args&&... args) : UntypedCall(source) {
    (take(std::forward<Args>(args)), ...);
  }
  CL(CL&& other) noexcept : UntypedCall(std::move(other)) {}
  CL(const CL&) = delete;
  CL& operator=(const CL&) = delete;
  CL& operator=(CL&&) = delete;
  ~CL() noexcept(false) { end(temporary_); }

  template <class Arg>
  CL& operator<<(Arg&& arg) & {
    temporary_ = false;
    take(std::forward<Arg>(arg));
    return *this;
  }
  template <class Arg>
  CL&& operator<<(Arg&& arg) && {
    temporary_ = true;
    take(std::forward<Arg>(arg));
    return std::move(*this);
  }
  void run() { launch(); }

 private:
  using UntypedCall::add;
  template <class T>
  void add(const ReadOnly<T>& input) {
    add_array(input.array.handle(), true);
  }
  template <class T>
  void add(const TypeAs<T>& alias) {
    add_type(alias.name, detail::type_of<T>);
  }
  template <class T>
  void add(const Local<T>& local) {
    // An 8- or 16-bit integer only gives the size, so that Local<std::uint8_t> is so many bytes for any parameter.
    if constexpr (std::is_same_v<T, detail::ElementFor<T>>) {
      add_local(local.elements, sizeof(T), &detail::type_of<T>);
    } else {
      add_local(local.elements, sizeof(T), nullptr);
    }
  }
  template <class T>
  void add(const T& by_value) {
    static_assert(
        std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> && !std::ranges::view<T>,
        "a kernel argument is an Array, a number, a Local or a plain struct; wrap host data in make1");
    add_bytes(&by_value, sizeof(T));
  }

  template <class Arg>
  void take(Arg&& arg) {
    using Plain = std::remove_cvref_t<Arg>;
    if constexpr (AnyArray<Plain> && std::is_same_v<Arg, Plain&>) {
      add_variable(arg.handle());
    } else if constexpr (AnyArray<Plain>) {
      add_array(arg.handle(), false);
    } else if constexpr (std::is_arithmetic_v<Plain>) {
      add_number(arg);
    } else if constexpr (std::is_enum_v<Plain>) {
      add_number(static_cast<std::underlying_type_t<Plain>>(arg));
    } else {
      add(arg);
    }
  }

  bool temporary_ = false;  // also known of one that a function returned, once it is given more
};

}  // namespace steep
