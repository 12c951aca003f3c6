// Pastes the embedded Random123 headers into a source that includes them.
#include "jit/source/headers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/text.hpp"
#include "jit/source/embedded.hpp"

namespace steep::detail::jit {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// The embedded header that a line includes. Random123's headers name each other without the folder.
std::optional<std::string_view> included_header(std::string_view line, bool in_header) {
  line = trimmed(line);
  if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with("include")) return {};
  const std::size_t open = line.find_first_of("<\""), close = line.find_first_of(">\"", open + 1);
  if (open == std::string_view::npos || close == std::string_view::npos) return {};
  const std::string_view path = line.substr(open + 1, close - open - 1);
  if (!path.ends_with(".h") || !(in_header || path.starts_with("Random123/"))) return {};
  return embedded_file(path.substr(path.rfind('/') + 1));
}

void add_with_headers(std::string_view text, bool in_header, std::string& out) {
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (const auto header = included_header(line, in_header)) {
      // Random123's default, a bare `inline`, leaves a function undefined when it is not inlined.
      out += "#ifndef R123_STATIC_INLINE\n#define R123_STATIC_INLINE static inline\n#endif\n";
      add_with_headers(*header, true, out);
      if (!in_header) out += fmt::format("#line {}\n", number + 1);
    } else {
      out.append(line) += '\n';
    }
  }
}

}  // namespace

std::string with_embedded_headers(std::string_view source) {
  std::string out;
  add_with_headers(source, false, out);
  return out;
}

}  // namespace steep::detail::jit
