// What read_matrix_market takes, and what it refuses.
#include <fmt/format.h>

#include <cfenv>
#include <cmath>
#include <locale>
#include <string>
#include <vector>

#include "tests/support/engines.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using Rows = std::vector<std::vector<double>>;

template <class T = double>
SparseMatrix<T> read_text(const std::string& text) {
  const Scratch folder;
  write_file(folder / "a.mtx", text);
  return read_matrix_market<T>(folder / "a.mtx");
}

template <class T = double>
Rows rows_of(const std::string& text) {
  const SparseMatrix<T> matrix = read_text<T>(text);
  Rows rows(matrix.rows(), std::vector<double>(matrix.columns()));
  for (const auto& entry : matrix.to_triplets()) rows[entry.row][entry.column] = entry.value;
  return rows;
}

std::string file(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n" + body;
}
std::string general(const std::string& body) { return file("coordinate real general", body); }

template <class T = double>
double number(const std::string& spelling) {
  return rows_of<T>(general("1 1 1\n1 1 " + spelling + "\n"))[0][0];
}

void expect_refusal(const std::string& text, const std::string& message) {
  expect_error<FileError>([&] { read_text(text); }, "a.mtx:" + message);
}

TEST(MatrixMarket, ReadsEachFieldAndAddsDuplicates) {
  EXPECT_EQ(rows_of(general("2 3 3\n2 3 0.5\n1 1 -2\n2 3 4\n")), (Rows{{-2, 0, 0}, {0, 0, 4.5}}));
  EXPECT_EQ(rows_of(file("coordinate integer general", "1 2 2\n1 1 -7\n1 2 3.0\n")), (Rows{{-7, 3}}));
  EXPECT_EQ(rows_of(file("coordinate pattern general", "2 2 2\n1 2\n2 2\n")), (Rows{{0, 1}, {0, 1}}));
  EXPECT_EQ(rows_of(general("2 1 0\n")), (Rows{{0}, {0}}));
  EXPECT_EQ(read_text(general("0 0 0")).rows(), 0U);
}

TEST(MatrixMarket, APatternIgnoresWhatFollowsTheColumn) {
  EXPECT_EQ(rows_of(file("coordinate pattern general", "2 2 3\n1 1 7\n1 2 0 1999\n2 2\n")), (Rows{{1, 1}, {0, 1}}));
  EXPECT_EQ(rows_of(file("coordinate pattern skew-symmetric", "2 2 1\n2 1 4.5\n")), (Rows{{0, -1}, {1, 0}}));
}

TEST(MatrixMarket, ALongVectorMayHaveFewEntries) {
  testing::internal::CaptureStderr();
  const auto vector = read_text(general("5000000 1 2\n1 1 1.5\n5000000 1 -2\n"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(vector.rows(), 5'000'000U);
  const auto entries = vector.to_triplets();
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].value, 1.5);
  EXPECT_EQ(entries[1].row, 4'999'999U);
  EXPECT_EQ(entries[1].value, -2);
}

TEST(MatrixMarket, WarnsOfAGreatManyEmptyRows) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(read_text(general("16777217 1 0\n")).rows(), 16'777'217U);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("16777217 rows for only 0 entries"));
}

TEST(MatrixMarket, MirrorsEitherTriangle) {
  for (const std::string entries : {"2 1 5\n3 2 7\n", "1 2 5\n2 3 7\n", "2 1 5\n2 3 7\n", "1 2 5\n3 2 7\n"}) {
    EXPECT_EQ(rows_of(file("coordinate real symmetric", "3 3 3\n1 1 4\n" + entries)),
              (Rows{{4, 5, 0}, {5, 0, 7}, {0, 7, 0}}));
  }
  EXPECT_EQ(rows_of(file("coordinate real skew-symmetric", "3 3 2\n2 1 5\n2 3 7\n")),
            (Rows{{0, -5, 0}, {5, 0, 7}, {0, -7, 0}}));
  EXPECT_EQ(rows_of(file("coordinate real symmetric", "3 3 3\n2 1 1\n2 3 7\n2 1 4\n")),
            (Rows{{0, 5, 0}, {5, 0, 7}, {0, 7, 0}}));
}

TEST(MatrixMarket, AnArrayRunsDownItsColumns) {
  EXPECT_EQ(rows_of(file("array real general", "2 3\n1\n2\n3\n4\n5\n6\n")), (Rows{{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(rows_of(file("array integer symmetric", "3 3\n1\n2\n3\n4\n5\n6\n")),
            (Rows{{1, 2, 3}, {2, 4, 5}, {3, 5, 6}}));
  EXPECT_EQ(rows_of(file("array real skew-symmetric", "3 3\n1\n2\n3\n")), (Rows{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
}

TEST(MatrixMarket, OnlyTheCoordinateFormatStoresZeros) {
  EXPECT_EQ(read_text(general("1 2 2\n1 1 0\n1 2 3\n")).nonzeros(), 2U);
  EXPECT_EQ(read_text(file("array real general", "1 2\n0\n3\n")).nonzeros(), 1U);
}

TEST(MatrixMarket, TakesFilesAsPeopleSaveThem) {
  for (const std::string& text : {
           std::string("%%MatrixMarket matrix coordinate real general\r\n2 2 2\r\n1 1 1.5\r\n2 1 -3\r\n"),
           std::string("%%MatrixMarket matrix coordinate real general\r2 2 2\r1 1 1.5\r2 1 -3\r"),
           std::string("%%matrixmarket MATRIX Coordinate REAL General\n2 2 2\n1 1 1.5\n2 1 -3\n"),
           std::string("\n %MatrixMarket\tmatrix  coordinate double general \n2 2 2\n1 1 1.5\n2 1 -3\n"),
           "\xEF\xBB\xBF" + general("2 2 2\n1 1 1.5\n2 1 -3\n"),
           general("2\t2\t2\n\t1\t1\t1.5\t\n   2   1   -3  \n"),
           general("\n% caf\xE9\n\n2 2 2\n \n1 1 1.5 % first\n% between\n2 1 -3\n\n% after\n"),
           general("2 2 2\n1 1 1.5\n2 1 -3"),
           general("2.0 2.0 2.0\n1.000e+00 +1 1.500e+00\n02 1. -3.000e+00\n"),
       }) {
    EXPECT_EQ(rows_of(text), (Rows{{1.5, 0}, {-3, 0}})) << text;
  }
}

TEST(MatrixMarket, TakesEachSpellingOfANumber) {
  EXPECT_EQ(number("+1.5"), 1.5);
  EXPECT_EQ(number("-9007199254740995"), -9007199254740996.0);
  EXPECT_EQ(number("99999999999999999999"), 1e20);
  EXPECT_EQ(number("1.0D+03"), 1000);
  EXPECT_EQ(number("-.25d1"), -2.5);
  EXPECT_EQ(number("+5.E-1"), 0.5);
  EXPECT_EQ(number("0.1234-100"), 0.1234e-100);
  EXPECT_EQ(number("4.9e-324"), 0x1p-1074);
  EXPECT_EQ(number("1e-400"), 0);
  EXPECT_EQ(number("-Inf"), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(number("NaN")));
}

TEST(MatrixMarket, ANumberTooSmallIsZeroAndOneTooLargeIsRefusedAtAnyExponent) {
  for (const std::string& tiny : std::vector<std::string>{"1e-5000", "+1D-5000", "2e-324", "1e-99999999999999999999",
                                                          "0e5000", "0." + std::string(6000, '0') + "1"}) {
    EXPECT_EQ(number(tiny), 0) << tiny;
    EXPECT_EQ(number<float>(tiny), 0) << tiny;
  }
  EXPECT_TRUE(std::signbit(number("-1e-5000")));
  EXPECT_EQ(number("1.7976931348623158e308"), 0x1.fffffffffffffp1023);
  EXPECT_EQ(number("+Infinity"), HUGE_VAL);
  for (const std::string huge : {"1.7976931348623159e308", "-1e5000", "+1D5000", "1e99999999999999999999"})
    expect_refusal(general("1 1 1\n1 1 " + huge), "3: the value is '" + huge + "', which is outside the range of f64");
}

TEST(MatrixMarket, AFloatIsRoundedOnceAndMustFit) {
  // By way of a double, this would become the tie between 1 and the next float, and then 1.
  EXPECT_EQ(number<float>("1.0000000596046447753906251"), 1 + 0x1p-23);
  EXPECT_EQ(number<float>("1e-60"), 0);
  expect_error<FileError>([] { number<float>("1e39"); }, ":3: the value is '1e39', which is outside the range of f32");
}

TEST(MatrixMarket, IgnoresTheLocaleAndTheRoundingMode) {
  struct Commas : std::numpunct<char> {
   protected:
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new Commas));
  std::fesetround(FE_DOWNWARD);
  const double tenth = number("0.1");
  std::fesetround(FE_TONEAREST);
  std::locale::global(before);
  EXPECT_EQ(tenth, 0.1);
}

TEST(MatrixMarket, CountsLinesAcrossBlocksAtEveryOffset) {
  constexpr int kEntries = 10'000;
  std::string entries;
  for (int k = 0; k < kEntries; ++k) entries += "1 1 0.5\r\n";
  for (std::size_t padding = 0; padding < 9; ++padding) {
    const std::string start = "%" + std::string(padding, ' ') + "\n1 1 ";
    EXPECT_EQ(rows_of(general(fmt::format("{}{}\n{}", start, kEntries, entries))), (Rows{{5000}}));
    expect_refusal(general(fmt::format("{}{}\n{}1 1 x", start, kEntries + 1, entries)), "10004: the value is 'x'");
  }
}

TEST(MatrixMarket, RefusesABadBanner) {
  expect_refusal("", "1: the banner is missing: the file is empty");
  expect_refusal("2 2 1\n1 1 1\n", "1: the banner is missing: the file starts with '2 2 1'");
  expect_refusal("\x1F\x8B\x08", " the file is cut short: it ends inside its gzip data");
  expect_refusal("\xFF\xFE%", "1: the file is UTF-16");
  expect_refusal(file("coordinate complex hermitian", "1 1 1\n1 1 1 0\n"), "1: the matrix is complex");
  expect_refusal(file("coordinate real", ""), "1: the line ends before the banner's symmetry");
  expect_refusal(file("sparse real general", ""),
                 "1: the banner's format is 'sparse', but must be coordinate or array");
  expect_refusal(file("array pattern general", ""), "1: a pattern needs the coordinate format");
}

TEST(MatrixMarket, RefusesCountsThatDoNotMatch) {
  expect_refusal(general("% nothing\n"), "2: the file ends before the line that gives the matrix's size");
  expect_refusal(general("2 2\n"), "2: the line ends before the number of entries");
  expect_refusal(general("2 2 3\n1 1 1\n2 2 1\n"), "4: the file ends after 2 of 3 entries");
  expect_refusal(general("2 2 1\n1 1 1\n2 2 1\n"), "4: the file has more than the 1 entries");
  expect_refusal(general("2 2 1\n1 1"), "3: the line ends before the value");
  expect_refusal(general("2 2 1\n1 1 1 0.5\n"), "3: the line should end after the value, but goes on with '0.5'");
  expect_refusal(file("array real general", "2 2\n1\n2\n3\n"), "5: the file ends after 3 of 4 entries");
}

TEST(MatrixMarket, RefusesBadNumbers) {
  expect_refusal(general("2 3 1\n3 1 1\n"), "3: the row is 3, but must be from 1 to 2");
  expect_refusal(general("2 3 1\n1 0 1\n"), "3: the column is 0, but must be from 1 to 3");
  expect_refusal(general("2 3 1\n-1 1 1\n"), "3: the row is '-1', which is negative");
  expect_refusal(general("2 3 1\n1 1.5 1\n"), "3: the column is '1.5', which is not a whole number");
  expect_refusal(general("2 3 1\n1 1 1,5\n"), "3: the value is '1,5', which has a comma");
  expect_refusal(general("2 3 1\n1 1 1e999\n"), "3: the value is '1e999', which is outside the range of f64");
  for (const std::string word : {"1.5x", "+-1", "+", "-", "1e", "0x10", "1-2", "1.2.3"})
    expect_refusal(general("1 1 1\n1 1 " + word), "3: the value is '" + word + "', which is not a number");
  expect_refusal(file("coordinate integer general", "1 1 1\n1 1 1.5\n"),
                 "3: the value is 1.5, but the banner says integer");
}

TEST(MatrixMarket, RefusesEntriesThatContradictTheSymmetry) {
  expect_refusal(file("coordinate real symmetric", "2 3 0\n"), "2: a matrix with a symmetry must be square");
  expect_refusal(file("coordinate real skew-symmetric", "2 2 1\n2 2 3\n"),
                 "3: the diagonal of a skew-symmetric matrix is 0");
  expect_refusal(file("coordinate real symmetric", "2 2 2\n2 1 3\n1 2 3\n"),
                 "4: the entries (1, 2) and (2, 1) are both given");
  expect_refusal(file("coordinate real symmetric", "3 3 3\n1 2 3\n3 1 3\n1 3 3\n"), "5: the entries (1, 3) and (3, 1)");
}

TEST(MatrixMarket, AllocatesNothingOnAHeadersWord) {
  expect_refusal(general("9 9 1000000000000000000\n1 1 1\n"),
                 "3: the file ends after 1 of 1000000000000000000 entries");
  expect_refusal(file("array real general", "2000000000 2000000000\n1\n"), "3: the file ends after 1 of");
  expect_refusal(general("2000000000 2000000000 1\n1 1 1\n"), "2: 2000000000 rows are too many for 1 entries");
  expect_refusal(general("1 2147483648 0\n"), "2: the matrix has 1 rows and 2147483648 columns, but the limit is");
  expect_refusal(general("1 1 99999999999999999999\n"),
                 "2: the number of entries is '99999999999999999999', which is too large");
  expect_refusal(general(std::string(2 << 20, '%')), "2: the line is longer than the limit of 1048576 bytes");
  expect_refusal(general("134217745 1 1\n1 1 1\n"), "2: 134217745 rows are too many");
  expect_refusal(general("134217744 1 1\n"), "2: the file ends after 0 of 1 entries");
  EXPECT_EQ(read_text(general("1 2147483647 1\n1 2147483647 1\n")).columns(), 2147483647U);
}

TEST(MatrixMarket, SaysWhyAPathCannotBeRead) {
  const Scratch folder;
  expect_error<FileError>([&] { read_matrix_market<float>(folder / "a.mtx"); }, "a.mtx: cannot read: No such file");
  expect_error<FileError>([&] { read_matrix_market<float>(folder.path()); }, "cannot read: Is a directory");
}

using PublicMatrices = WithPublicMatrices;

TEST_F(PublicMatrices, LoadAsSciPyLoadsThem) {
  struct Known {
    std::string name;
    std::size_t order, entries;
    double weighted_sum;
  };
  // From scipy.io.mmread, in SciPy 1.17.
  for (const Known& known : {Known{"1138_bus", 1138, 4054, 1459.9497690000726},
                             {"494_bus", 494, 1666, 2198.4410481999503},
                             {"LFAT5", 14, 46, 345947656.4345637},
                             {"Ragusa16", 24, 81, 2694},
                             {"bcsstk01", 48, 400, 937840751214.2711},
                             {"bcsstk13", 2003, 83883, 754504144876210.8},
                             {"full_symmetric", 4, 16, 4765.749786376953},
                             {"gr_30_30", 900, 7744, 8514},
                             {"karate", 34, 156, 3548},
                             {"skew_int32", 6, 20, -1079994962},
                             {"west0067", 67, 294, 804.28915956}}) {
    SCOPED_TRACE(known.name);
    const auto matrix = read_matrix_market<double>(path_of(known.name));
    EXPECT_EQ(matrix.rows(), known.order);
    EXPECT_EQ(matrix.columns(), known.order);
    EXPECT_EQ(matrix.nonzeros(), known.entries);
    long double total = 0;
    for (const auto& [row, column, value] : matrix.to_triplets())
      total += static_cast<double>(row % 7 + 1 + 10 * (column % 5)) * value;
    EXPECT_NEAR(static_cast<double>(total) / known.weighted_sum, 1, 1e-13);
  }
}

TEST_F(PublicMatrices, AComplexOneIsRefused) {
  expect_error<FileError>([&] { read_matrix_market<double>(path_of("young1c")); },
                          "young1c.mtx:1: the matrix is complex");
}

}  // namespace
}  // namespace steep::test
