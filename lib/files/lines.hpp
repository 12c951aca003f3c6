// Splits text into lines, and lines into words and numbers, whatever the locale.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/files/input.hpp"

namespace steep::detail {

/// Holds one block of the input at a time. Its errors are FileErrors that name the current line.
class TextLines {
 public:
  static constexpr std::size_t kLongestLine = std::size_t{1} << 20;

  explicit TextLines(const Input& input) : input_(input) {}

  /// Moves to the next line that is not blank. A line ends with LF, CRLF or CR, or with the input.
  bool next();
  /// What is left of the line, from its next word on.
  std::string_view rest() const { return rest_; }

  /// Each of these takes the next word. `what` names it in a message: "the row".
  std::string_view word(std::string_view what);
  std::uint64_t whole_number(std::string_view what);
  /// Also takes a leading + and Fortran's exponents. A number too small for T is 0, and one too large is an error.
  template <std::floating_point T>
  T real(std::string_view what);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool take_line();
  void refill();
  void skip(std::size_t characters);
  /// Takes the next word if it ends there.
  bool take_up_to(const char* end);
  /// Takes the next word if, from its character `first` on, it is only digits and too few to overflow.
  bool take_digits(std::size_t first, std::uint64_t& number);
  template <std::floating_point T>
  T respelled(std::string_view text, std::string_view what) const;

  const Input& input_;
  std::vector<char> block_;
  std::size_t start_ = 0;  // of the next line, in the block
  std::size_t number_ = 0;
  bool ended_ = false;
  std::string_view rest_;
};

}  // namespace steep::detail
