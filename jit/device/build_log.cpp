// Follows a source's #line marks to the positions in a log.
#include "jit/device/build_log.hpp"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

namespace steep::detail::jit {
namespace {

constexpr std::string_view kUnnamed = "<kernel>", kMark = "#line ";

std::string marked_position(std::size_t wanted, std::string_view source) {
  std::string file(kUnnamed), line;
  std::size_t number = 1;
  std::istringstream lines{std::string(source)};
  for (std::size_t counted = 1; counted < wanted && std::getline(lines, line); ++counted) {
    ++number;
    if (!line.starts_with(kMark)) continue;
    std::from_chars(line.data() + kMark.size(), line.data() + line.size(), number);
    const std::size_t open = line.find('"'), close = line.rfind('"');
    if (open != close) file = line.substr(open + 1, close - open - 1);
  }
  return fmt::format("{}:{}", file, number);
}

}  // namespace

std::string with_marked_lines(std::string_view log, std::string_view source) {
  std::string marked;
  for (std::size_t at = 0; (at = log.find(fmt::format("{}:", kUnnamed))) != std::string_view::npos;) {
    const char* const digits = log.data() + at + kUnnamed.size() + 1;
    std::size_t number = 0;
    const char* const end = std::from_chars(digits, log.data() + log.size(), number).ptr;
    const auto used = static_cast<std::size_t>(end - log.data());
    marked += log.substr(0, end == digits ? used : at);
    if (end != digits) marked += marked_position(number, source);
    log.remove_prefix(used);
  }
  return marked += log;
}

}  // namespace steep::detail::jit
