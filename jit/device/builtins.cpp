// Clang's opencl-c.h gives each overload a line of its own, between conditionals that must all stay.
#include "jit/device/builtins.hpp"

#include <dlfcn.h>

#include <fstream>
#include <unordered_set>

#include "core/support/text.hpp"

namespace steep::detail::jit {
namespace {

/// The function that a line declares by itself, or nothing.
std::string_view function_declared_in(std::string_view line) {
  if (line.find(" __ovld ") == std::string_view::npos || !line.ends_with(");")) return {};
  line = line.substr(0, line.find('('));
  return line.substr(line.rfind(' ') + 1);
}

}  // namespace

std::optional<Builtins> Builtins::of_pocl(_cl_platform_id* platform) {
  // Every handle of an installable driver starts with the address of a table in that driver's library.
  Dl_info library{};
  if (dladdr(*reinterpret_cast<void* const*>(platform), &library) == 0) return {};
  std::error_code ignored;
  std::filesystem::path folder = std::filesystem::canonical(library.dli_fname, ignored);
  while (folder.has_relative_path()) {
    folder = folder.parent_path();
    const std::filesystem::path header = folder / "share/pocl/include/opencl-c.h";
    if (std::filesystem::exists(header, ignored)) return Builtins(header);
  }
  return {};
}

Builtins::Builtins(const std::filesystem::path& header)
    : header_(1), options_("-D_OPENCL_H_ -I" + header.parent_path().string()) {
  std::ifstream file(header);
  for (std::string line; std::getline(file, line);) {
    const std::string_view function = function_declared_in(line);
    if (function != header_.back().function) header_.push_back({std::string(function), ""});
    header_.back().text.append(line) += '\n';
  }
}

std::string Builtins::declared_before(std::string_view source) const {
  const std::vector<std::string_view> words = words_in(source);
  const std::unordered_set<std::string_view> named(words.begin(), words.end());
  std::string text = "#undef _OPENCL_H_\n";
  for (const Lines& lines : header_) {
    if (lines.function.empty() || named.contains(lines.function)) text += lines.text;
  }
  return text.append("#pragma OPENCL EXTENSION all : disable\n#line 1\n").append(source);
}

}  // namespace steep::detail::jit
