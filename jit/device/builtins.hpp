// Shortens builds on PoCL, which reads 14,000 declarations of built-in functions for each program, even to find that it
// has built it before. That takes 100 ms, and a small kernel itself 10.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct _cl_platform_id;  // NOLINT(bugprone-reserved-identifier): OpenCL's own handle, without its headers.

namespace steep::detail::jit {

/// A driver's own header of built-in functions.
class Builtins {
 public:
  /// Nothing unless the header lies where PoCL installs it, beside the platform's library.
  static std::optional<Builtins> of_pocl(_cl_platform_id*);
  explicit Builtins(const std::filesystem::path& header);

  /// The source, after the declarations of the functions that it names. Each has all of its overloads, so a call
  /// resolves as it would with the whole header. A name that a macro or an #include brings in is missed, and fails.
  std::string declared_before(std::string_view source) const;
  /// The build options that leave the whole header out.
  const std::string& options() const { return options_; }

 private:
  /// Adjacent lines that declare the same function, or none.
  struct Lines {
    std::string function, text;
  };
  std::vector<Lines> header_;
  std::string options_;
};

}  // namespace steep::detail::jit
