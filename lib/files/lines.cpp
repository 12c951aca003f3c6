// A number is tried as bare digits and then by fast_float. Only other spellings, and errors, are copied.
#include "lib/files/lines.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <system_error>

namespace steep::detail {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; };
constexpr auto ends_line = [](char c) { return c == '\n' || c == '\r'; };

/// A number as fast_float takes it.
std::string plain_spelling(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain(text);
  std::replace_if(plain.begin(), plain.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  // Fortran drops the letter of an exponent with three digits: 0.1234-100.
  const std::size_t sign = plain.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == plain.size() && plain.find('.') < sign &&
      plain.find_first_of("eE") == std::string::npos) {
    plain.insert(sign, 1, 'e');
  }
  return plain;
}

/// Gives the end of the number that the text starts with, or null if there is none. A number outside T's range becomes
/// 0 or an infinity. Only some versions of fast_float also report that, so the report is not used.
template <std::floating_point T>
const char* parse_real(std::string_view text, T& value) {
  const auto result = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

}  // namespace

void TextLines::fail(std::string_view cause) const {
  throw FileError(fmt::format("{}:{}: {}", input_.name, std::max<std::size_t>(number_, 1), cause));
}

void TextLines::refill() {
  block_.erase(block_.begin(), block_.begin() + static_cast<std::ptrdiff_t>(start_));
  start_ = 0;
  const std::size_t kept = block_.size();
  block_.resize(kept + kBlockBytes);
  const std::size_t added = input_.read(block_.data() + kept, kBlockBytes);
  block_.resize(kept + added);
  ended_ = added < kBlockBytes;
}

bool TextLines::take_line() {
  for (;; refill()) {
    const std::string_view text(block_.data() + start_, block_.size() - start_);
    const auto length = static_cast<std::size_t>(std::find_if(text.begin(), text.end(), ends_line) - text.begin());
    if (length > kLongestLine) {
      ++number_;
      fail(fmt::format("the line is longer than the limit of {} bytes", kLongestLine));
    }
    // Both bytes of a CRLF must be in the block.
    if (!ended_ && length + 2 > text.size()) continue;
    if (text.empty()) return false;
    rest_ = text.substr(0, length);
    start_ += std::min(text.size(), length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
    ++number_;
    return true;
  }
}

bool TextLines::next() {
  while (take_line()) {
    skip(number_ == 1 && rest_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    if (!rest_.empty()) return true;
  }
  return false;
}

void TextLines::skip(std::size_t characters) {
  while (characters < rest_.size() && is_blank(rest_[characters])) ++characters;
  rest_.remove_prefix(characters);
}

bool TextLines::take_up_to(const char* end) {
  const auto length = static_cast<std::size_t>(end - rest_.data());
  if (length < rest_.size() && !is_blank(*end)) return false;
  skip(length);
  return true;
}

inline bool TextLines::take_digits(std::size_t first, std::uint64_t& number) {
  const std::size_t last = std::min(rest_.size(), first + std::numeric_limits<std::uint64_t>::digits10);
  std::size_t end = first;
  std::uint64_t value = 0;
  for (; end < last && rest_[end] >= '0' && rest_[end] <= '9'; ++end)
    value = 10 * value + static_cast<unsigned>(rest_[end] - '0');
  number = value;
  return end > first && take_up_to(rest_.data() + end);
}

std::string_view TextLines::word(std::string_view what) {
  if (rest_.empty()) fail(fmt::format("the line ends before {}", what));
  const std::string_view text(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), is_blank));
  skip(text.size());
  return text;
}

template <std::floating_point T>
T TextLines::respelled(std::string_view text, std::string_view what) const {
  const std::string plain = plain_spelling(text);
  T value{};
  if (parse_real(plain, value) != plain.data() + plain.size()) {
    fail(fmt::format("{} is {}, which {}", what, excerpt(text),
                     text.find(',') == std::string_view::npos
                         ? "is not a number"
                         : "has a comma; write a decimal point, and only spaces between numbers"));
  }
  const bool in_digits = plain.find_first_of("0123456789") != std::string::npos;
  if (std::isinf(value) && in_digits)
    fail(fmt::format("{} is {}, which is outside the range of f{}", what, excerpt(text), 8 * sizeof(T)));
  return value;
}

std::uint64_t TextLines::whole_number(std::string_view what) {
  if (std::uint64_t number = 0; take_digits(0, number)) return number;
  // A program that saves a table of reals writes its indices as 1.0e+00.
  const std::string_view text = word(what);
  const auto value = respelled<double>(text, what);
  if (std::trunc(value) != value) fail(fmt::format("{} is {}, which is not a whole number", what, excerpt(text)));
  if (value < 0 || value >= 0x1p64)
    fail(fmt::format("{} is {}, which is {}", what, excerpt(text), value < 0 ? "negative" : "too large"));
  return static_cast<std::uint64_t>(value);
}

template <std::floating_point T>
T TextLines::real(std::string_view what) {
  const bool negative = rest_.starts_with('-');
  if (std::uint64_t number = 0; take_digits(negative ? 1 : 0, number))
    return negative ? -static_cast<T>(number) : static_cast<T>(number);
  T value{};
  const char* const end = parse_real(rest_, value);
  if (end != nullptr && !std::isinf(value) && take_up_to(end)) return value;
  return respelled<T>(word(what), what);
}

template float TextLines::real(std::string_view);
template double TextLines::real(std::string_view);

}  // namespace steep::detail
