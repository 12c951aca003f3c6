// Changes case, trims and escapes, byte by byte.
#include "core/support/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace steep::detail {
namespace {

/// The bytes of the first character, or 0 if it is a control character or not UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t k) { return k < text.size() ? static_cast<unsigned char>(text[k]) : 0U; };
  const unsigned first = byte(0);
  if (first < 0x80) return first >= ' ' && first != 0x7f ? 1 : 0;
  if (first < 0xc2 || first > 0xf4) return 0;
  // The second byte rules out control characters, overlong forms, surrogates and numbers past U+10FFFF.
  const unsigned least = first == 0xc2 || first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  const unsigned most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  const std::size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  for (std::size_t k = 2; k < length; ++k) {
    if ((byte(k) & 0xc0) != 0x80) return 0;
  }
  return byte(1) >= least && byte(1) <= most ? length : 0;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  // Not std::tolower, which follows the locale.
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kBlanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    shown += length > 0 ? text.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [rest, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return {};
  text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
  return number;
}

bool is_word_part(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && is_word_part(text[end])) ++end;
    if (end > start) words.push_back(text.substr(start, end - start));
  }
  return words;
}

std::string as_file_in_source(std::string_view name) {
  std::string file = printable(name);
  // Two question marks could start a trigraph.
  std::ranges::replace_if(file, [](char c) { return c == '"' || c == '\\' || c == '?'; }, '_');
  return file;
}

std::string to_string(const Site& site) { return fmt::format("{}:{}", printable(site.file), site.line); }

void drop_repeats(std::vector<std::string>& lines) {
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

}  // namespace steep::detail
