// Matrix Market files that are compressed, damaged, or sent through a pipe.
#include <fmt/format.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <future>
#include <string>
#include <thread>

#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

class Gzip : public testing::Test {
 protected:
  /// With a level of 0, the text stands unchanged inside the gzip data.
  std::string packed(const std::string& text, int level = 6) const {
    const std::string scratch = folder / "packed";
    gzFile out = gzopen(scratch.c_str(), fmt::format("wb{}", level).c_str());
    EXPECT_EQ(gzfwrite(text.data(), 1, text.size(), out), text.size());
    EXPECT_EQ(gzclose(out), Z_OK);
    return read_file(scratch);
  }
  /// The text of a matrix with one element, which is the sum of many halves.
  static std::string halves(int count) {
    std::string text = fmt::format("%%MatrixMarket matrix coordinate real general\n1 1 {}\n", count);
    for (int k = 0; k < count; ++k) text += "1 1 0.5\n";
    return text;
  }
  double element() const { return read_matrix_market<double>(path).to_triplets().at(0).value; }
  double element_of(const std::string& bytes) const {
    write_file(path, bytes);
    return element();
  }
  void expect_refusal(const std::string& bytes, const std::string& message) const {
    expect_error<FileError>([&] { element_of(bytes); }, "a.mtx.gz:" + message);
  }

  const Scratch folder;
  const std::string path = folder / "a.mtx.gz";
};

TEST_F(Gzip, LoadsByItsContentsWhateverItsName) {
  const std::string text = halves(30'000);
  EXPECT_EQ(element_of(packed(text)), 15'000);
  EXPECT_EQ(element_of(text), 15'000);
  EXPECT_EQ(element_of(packed(text.substr(0, 1001)) + packed(text.substr(1001))), 15'000);
}

TEST_F(Gzip, GoesThroughAPipeAsPlainTextDoes) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  for (const std::string& bytes : {halves(30'000), packed(halves(30'000))}) {
    const auto writer = std::async(std::launch::async, [&] { write_file(path, bytes); });
    EXPECT_EQ(element(), 15'000);
    writer.wait();
  }
}

TEST_F(Gzip, ASignalDoesNotBreakOffAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  // Without SA_RESTART, the handler makes a waiting read() fail.
  struct sigaction interrupting{}, usual{};
  interrupting.sa_handler = [](int) {};
  ASSERT_EQ(sigaction(SIGUSR1, &interrupting, &usual), 0);
  const auto writer = std::async(std::launch::async, [&, reader = pthread_self()] {
    std::ofstream pipe(path, std::ios::binary);
    for (const char byte : halves(2)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      pthread_kill(reader, SIGUSR1);
      pipe << byte << std::flush;
    }
  });
  EXPECT_EQ(element(), 1);
  writer.wait();
  sigaction(SIGUSR1, &usual, nullptr);
}

TEST_F(Gzip, ThatIsCutAnywhereIsRefused) {
  const std::string whole = packed(halves(3));
  for (std::size_t length = 2; length < whole.size(); ++length)
    expect_refusal(whole.substr(0, length), " the file is cut short");
}

TEST_F(Gzip, ThatIsDamagedIsRefusedAsDamaged) {
  // One change leaves a valid matrix, and the other a bad line, long before the checksum.
  for (const char* wrong : {"0.7", "0.x"}) {
    std::string bytes = packed(halves(30'000), 0);
    expect_refusal(bytes.replace(bytes.find("0.5"), 3, wrong), " the gzip data is damaged: incorrect data check");
  }
  expect_refusal("\x1F\x8B and then no gzip", " the gzip data is damaged");
}

TEST_F(Gzip, OfBadTextNamesTheLine) { expect_refusal(packed(halves(2) + "1 1 1\n"), "5: the file has more than"); }

TEST_F(Gzip, ThatUnpacksToFarMoreThanItsSizeWarnsOnce) {
  const std::string matrix = packed(halves(2)), mebibyte = packed(std::string((1 << 20) - 1, '%') + '\n');
  const auto warnings_with = [&](int mebibytes) {
    std::string bytes = matrix;
    for (int k = 0; k < mebibytes; ++k) bytes += mebibyte;
    testing::internal::CaptureStderr();
    EXPECT_EQ(element_of(bytes), 1);
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(warnings_with(1), "");
  const std::string text = warnings_with(65);
  EXPECT_THAT(text, testing::HasSubstr("bytes unpack to more than 67108864"));
  EXPECT_EQ(std::ranges::count(text, '\n'), 1);
}

}  // namespace
}  // namespace steep::test
