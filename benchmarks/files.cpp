// How fast a Matrix Market file in the page cache becomes a matrix.
#include <fmt/os.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <steep/steep.hpp>

#include "checks/inputs.hpp"
#include "harness.hpp"

namespace bench {
namespace {

using namespace steep;

constexpr std::size_t kSide = 1024, kRows = kSide * kSide;

/// Removed at the end of the scope.
struct TemporaryFile {
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
  std::filesystem::path path = std::filesystem::temp_directory_path() / fmt::format("steep-bench-{}.mtx", getpid());
};

/// An entry's share of a checksum. Each place in the matrix has its own weight.
double weighted(std::size_t row, std::size_t column, double value) {
  return value * (0.5 + noise_at(7 * row + column, 1));
}

/// Writes the lower triangle of a five-point grid, column by column as the collections store it.
/// Gives the checksum of the whole symmetric matrix.
template <class Value>
double write_grid(const std::filesystem::path& path, Value value) {
  auto file = fmt::output_file(path.string());
  file.print("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n", kRows, 3 * kRows - 2 * kSide);
  double checksum = 0;
  const auto write = [&](std::size_t row, std::size_t column, auto entry) {
    file.print("{} {} {}\n", row + 1, column + 1, entry);
    checksum += weighted(row, column, entry);
    if (row != column) checksum += weighted(column, row, entry);
  };
  for (std::size_t column = 0; column < kRows; ++column) {
    write(column, column, value(4));
    if ((column + 1) % kSide != 0) write(column + 1, column, value(-1));
    if (column + kSide < kRows) write(column + kSide, column, value(-1));
  }
  return checksum;
}

template <class Value>
void time_reader(Harness& harness, const std::string& contender, Value value) {
  const TemporaryFile file;
  const double written = write_grid(file.path, value);
  const double milliseconds = harness.time({{"", [&] { (void)read_matrix_market<double>(file.path); }}})[0];
  const double megabytes = static_cast<double>(std::filesystem::file_size(file.path)) / 1e6;

  const SparseMatrix<double> matrix = read_matrix_market<double>(file.path);
  double read = 0;
  for (const auto& [row, column, entry] : matrix.to_triplets()) read += weighted(row, column, entry);
  // The two checksums add the same terms in different orders.
  const checks::Check check = checks::numbers({{5 * kRows - 4 * kSide, 0}, {written, 1e-6}});
  harness.add({"matrix_market", contender, megabytes / milliseconds * 1e3, "MB/s",
               check(std::vector{static_cast<double>(matrix.nonzeros()), read})});
}

}  // namespace

void files(Harness& harness) {
  if (!harness.wants("matrix_market")) return;
  std::mt19937_64 generator;
  std::uniform_real_distribution<double> factor(0.5, 1.5);
  time_reader(harness, "steep, values of 16 digits", [&](int value) { return value * factor(generator); });
  // Short lines are the harder case: each byte holds more of the matrix.
  time_reader(harness, "steep, values of 1 digit", [](int value) { return value; });
}

}  // namespace bench
