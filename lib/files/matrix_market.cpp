// A file is a banner, a size line and its entries, with comments anywhere between them.
#include "lib/files/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/support/huge_pages.hpp"
#include "core/support/text.hpp"
#include "lib/files/lines.hpp"

namespace steep::detail {
namespace {

enum class Field { Real, Integer, Pattern };
enum class Symmetry { General, Symmetric, Skew };

struct Header {
  bool coordinate = true;
  Field field = Field::Real;
  Symmetry symmetry = Symmetry::General;
  std::uint64_t rows = 0, columns = 0, entries = 0;
};

/// Moves to the next line that is not a comment.
bool next_data(TextLines& lines) {
  while (lines.next()) {
    if (!lines.rest().starts_with('%')) return true;
  }
  return false;
}

void require_end(const TextLines& lines, std::string_view after) {
  if (!lines.rest().empty() && !lines.rest().starts_with('%'))
    lines.fail(fmt::format("the line should end after {}, but goes on with {}", after, excerpt(lines.rest())));
}

std::string missing_banner(std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return "the file is UTF-16; save it as UTF-8";
  return fmt::format(
      "the banner is missing: the file starts with {}, and not with a line such as "
      "'%%MatrixMarket matrix coordinate real general'",
      excerpt(start));
}

Header read_banner(TextLines& lines) {
  if (!lines.next()) lines.fail("the banner is missing: the file is empty");
  const std::string_view start = lines.rest();
  const std::string mark = lower_case(lines.word("the banner"));
  if (mark != "%%matrixmarket" && mark != "%matrixmarket") lines.fail(missing_banner(start));

  const auto choose = [&](std::string_view what, std::initializer_list<std::string_view> words,
                          std::string_view usual) {
    std::string word = lower_case(lines.word(what));
    if (word == "complex") lines.fail("the matrix is complex, and Steep has only real numbers");
    if (std::find(words.begin(), words.end(), word) == words.end())
      lines.fail(fmt::format("{} is {}, but must be {}", what, excerpt(word), usual));
    return word;
  };
  Header header;
  choose("the banner's object", {"matrix"}, "matrix");
  header.coordinate = choose("the banner's format", {"coordinate", "array"}, "coordinate or array") == "coordinate";
  const std::string field = choose("the banner's field", {"real", "double", "integer", "unsigned-integer", "pattern"},
                                   "real, integer or pattern");
  header.field = field == "pattern" ? Field::Pattern : field.ends_with("integer") ? Field::Integer : Field::Real;
  // A real Hermitian matrix is symmetric.
  const std::string symmetry = choose("the banner's symmetry", {"general", "symmetric", "hermitian", "skew-symmetric"},
                                      "general, symmetric or skew-symmetric");
  if (symmetry != "general") header.symmetry = symmetry == "skew-symmetric" ? Symmetry::Skew : Symmetry::Symmetric;
  require_end(lines, "the banner's symmetry");
  if (!header.coordinate && header.field == Field::Pattern) lines.fail("a pattern needs the coordinate format");
  return header;
}

Header read_header(TextLines& lines) {
  Header header = read_banner(lines);
  if (!next_data(lines)) lines.fail("the file ends before the line that gives the matrix's size");
  const std::uint64_t rows = header.rows = lines.whole_number("the number of rows");
  const std::uint64_t columns = header.columns = lines.whole_number("the number of columns");
  if (header.coordinate) header.entries = lines.whole_number("the number of entries");
  require_end(lines, header.coordinate ? "the number of entries" : "an array's number of columns");

  if (std::max(rows, columns) > kLongestSide)
    lines.fail(fmt::format("the matrix has {} rows and {} columns, but the limit is {}", rows, columns, kLongestSide));
  if (header.symmetry != Symmetry::General && rows != columns)
    lines.fail(fmt::format("a matrix with a symmetry must be square, but has {} rows and {} columns", rows, columns));
  if (!header.coordinate) {
    header.entries = header.symmetry == Symmetry::General
                         ? rows * columns
                         : rows * (rows + 1) / 2 - (header.symmetry == Symmetry::Skew ? rows : 0);
  }
  if (rows > kFreeRows + kRowsPerEntry * std::min(header.entries, rows)) {
    lines.fail(fmt::format("{} rows are too many for {} entries: the limit is {} rows, and {} more for each entry",
                           rows, header.entries, kFreeRows, kRowsPerEntry));
  }
  return header;
}

template <class T>
class EntryReader {
  using Rows = std::pair<std::size_t, std::size_t>;

 public:
  EntryReader(TextLines& lines, const Header& header, const ChooseRows& choose)
      : lines_(lines), header_(header), kept_(choose ? choose(header.rows, header.columns) : Rows{0, header.rows}) {}

  MatrixEntries<T> read(std::size_t file_bytes) {
    // No entry is shorter than "1 1\n". An array may be mostly zeros, so it reserves nothing. A compressed file
    // may hold more entries than this, and then the vector grows as they arrive.
    if (header_.coordinate && kept_.second - kept_.first == header_.rows)
      triplets_.reserve(std::min<std::uint64_t>(header_.entries, file_bytes / 4) * (is_mirrored() ? 2 : 1));
    prefer_huge_pages(triplets_.data(), triplets_.capacity() * sizeof(triplets_[0]));
    row_ = first_row(0);
    for (std::uint64_t count = 0; count < header_.entries; ++count) {
      if (!next_data(lines_)) lines_.fail(fmt::format("the file ends after {} of {} entries", count, header_.entries));
      if (header_.coordinate) {
        read_coordinate_entry();
      } else {
        read_array_entry();
      }
    }
    if (next_data(lines_))
      lines_.fail(fmt::format("the file has more than the {} entries that its size line gives", header_.entries));
    return {header_.rows, header_.columns, std::move(triplets_)};
  }

 private:
  bool is_mirrored() const { return header_.symmetry != Symmetry::General; }

  bool keeps(std::size_t row) const { return row >= kept_.first && row < kept_.second; }

  std::size_t read_index(std::string_view what, std::uint64_t extent) {
    const std::uint64_t index = lines_.whole_number(what);
    if (index < 1 || index > extent)
      lines_.fail(fmt::format("{} is {}, but must be from 1 to {}", what, index, extent));
    return index - 1;
  }

  T read_value() {
    // Many graphs that are labelled as patterns have a weight or a time after each edge. SciPy ignores it too.
    if (header_.field == Field::Pattern) return 1;
    const T value = lines_.real<T>("the value");
    if (header_.field == Field::Integer && std::trunc(value) != value)
      lines_.fail(fmt::format("the value is {}, but the banner says integer", value));
    require_end(lines_, "the value");
    return value;
  }

  void read_coordinate_entry() {
    row_ = read_index("the row", header_.rows);
    column_ = read_index("the column", header_.columns);
    const T value = read_value();
    if (header_.symmetry == Symmetry::Skew && row_ == column_ && value != 0)
      lines_.fail(fmt::format("the diagonal of a skew-symmetric matrix is 0, but this entry is {}", value));
    if (is_mirrored() && row_ != column_) require_one_side();
    add(value);
  }

  /// An array runs down each column in turn. With a symmetry it has only the lower triangle.
  std::size_t first_row(std::size_t column) const {
    return !is_mirrored() ? 0 : header_.symmetry == Symmetry::Skew ? column + 1 : column;
  }

  void read_array_entry() {
    if (const T value = read_value(); value != 0) add(value);
    if (++row_ == header_.rows) row_ = first_row(++column_);
  }

  /// Mirroring a whole matrix that is labelled symmetric would double it. Only a file that uses both triangles pays
  /// for this check.
  void require_one_side() {
    has_lower_ |= row_ > column_;
    has_upper_ |= row_ <= column_;
    if (!has_lower_ || !has_upper_) return;
    const auto key = [](std::uint64_t row, std::uint64_t column) { return row << 32 | column; };
    if (given_.empty()) {
      for (const auto& earlier : triplets_) {
        const bool as_given = (earlier.row > earlier.column) != (row_ > column_);
        given_.insert(as_given ? key(earlier.row, earlier.column) : key(earlier.column, earlier.row));
      }
    }
    if (given_.contains(key(column_, row_))) {
      lines_.fail(
          fmt::format("the entries ({0}, {1}) and ({1}, {0}) are both given, but the banner's symmetry makes each "
                      "from the other; keep one triangle, or write general in the banner",
                      row_ + 1, column_ + 1));
    }
    if (keeps(row_) || keeps(column_)) given_.insert(key(row_, column_));
  }

  void add(T value) {
    if (keeps(row_)) triplets_.push_back({row_, column_, value});
    if (is_mirrored() && row_ != column_ && keeps(column_))
      triplets_.push_back({column_, row_, header_.symmetry == Symmetry::Skew ? -value : value});
  }

  TextLines& lines_;
  const Header header_;
  const Rows kept_;
  std::vector<typename SparseMatrix<T>::Triplet> triplets_;
  std::size_t row_ = 0, column_ = 0;
  bool has_lower_ = false, has_upper_ = false;
  std::unordered_set<std::uint64_t> given_;
};

}  // namespace

template <class T>
MatrixEntries<T> parse_matrix_market(const Input& input, const ChooseRows& choose) {
  TextLines lines(input);
  return EntryReader<T>(lines, read_header(lines), choose).read(input.bytes);
}

template MatrixEntries<float> parse_matrix_market(const Input&, const ChooseRows&);
template MatrixEntries<double> parse_matrix_market(const Input&, const ChooseRows&);

}  // namespace steep::detail
