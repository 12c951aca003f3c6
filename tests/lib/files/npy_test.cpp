// load_npy and save_npy. NumPy wrote the files in seeds/npy.
#include <sys/resource.h>
#include <sys/stat.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <future>
#include <limits>
#include <numeric>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string from_numpy(const std::string& name) { return STEEP_SEEDS "/npy/" + name + ".npy"; }

std::string with_header(const std::string& dictionary) {
  return "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary;
}
std::string npy(const std::string& code, const std::string& shape, const std::string& elements,
                const std::string& fortran_order = "False") {
  return with_header("{'descr': '" + code + "', 'fortran_order': " + fortran_order + ", 'shape': " + shape + "}\n") +
         elements;
}

class Npy : public testing::Test {
 protected:
  template <class T>
  Array<T> load(const std::string& bytes) const {
    write_file(path, bytes);
    return load_npy<T>(path);
  }
  template <class T = double>
  void expect_refusal(const std::string& bytes, const std::string& message) const {
    expect_error<FileError>([&] { return load<T>(bytes); }, "a.npy: " + message);
  }
  template <class T>
  std::string saved(const Array<T>& array) const {
    save_npy(path, array);
    return read_file(path);
  }
  template <class T>
  void expect_round_trip(const std::string& code) const {
    using Limits = std::numeric_limits<T>;
    const Array<T> array = make<T>({Limits::lowest(), Limits::max(), Limits::denorm_min()});
    EXPECT_THAT(saved(array), HasSubstr("'descr': '" + code + "'"));
    EXPECT_EQ(load_npy<T>(path).to_vector(), array.to_vector());
  }
  std::ptrdiff_t file_count() const { return std::distance(fs::directory_iterator(folder.path()), {}); }

  const Scratch folder;
  const std::string path = folder / "a.npy";
};

TEST_F(Npy, TheLastAxisIsTheWidth) {
  const Arrayf64 matrix = load_npy<double>(from_numpy("f8_matrix"));
  EXPECT_EQ(matrix.shape(), Shape(3, 2));
  EXPECT_THAT(matrix.to_vector(), ElementsAre(0, 0.25, 0.5, 0.75, 1, 1.25));
  EXPECT_EQ(load_npy<float>(from_numpy("f4_scalar")).read_scalar(), 2.5f);
  EXPECT_EQ(load_npy<std::uint64_t>(from_numpy("u8_empty")).shape(), Shape(3, 0));
}

TEST_F(Npy, ReadsFortranOrderAndBigEndianBytes) {
  const Arrayi32 cube = load_npy<std::int32_t>(from_numpy("i4_big_fortran"));
  std::vector<std::int32_t> counting(24);
  std::iota(counting.begin(), counting.end(), 0);
  EXPECT_EQ(cube.shape(), Shape(4, 3, 2));
  EXPECT_EQ(cube.to_vector(), counting);
  EXPECT_THAT(load<std::int32_t>(npy("|u1", "(2, 2, 1, 2)", "\0\1\2\3\4\5\6\7"s, "True")).to_vector(),
              ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
  EXPECT_EQ(load<double>(npy(">f8", "(1,)", "\x3F\xF8\0\0\0\0\0\0"s)).read_scalar(), 1.5);
}

TEST_F(Npy, ReadsOtherWritersHeaders) {
  EXPECT_THAT(load_npy<std::int32_t>(from_numpy("i2_version_2")).to_vector(), ElementsAre(-300, 7));
  EXPECT_THAT(load<bool>(with_header(R"({"shape":(2L,),"fortran_order":False,"descr":"|b1"})") + "\xFF\0"s).to_vector(),
              ElementsAre(true, false));
}

TEST_F(Npy, ReadsFloat16ExactlyInEitherByteOrder) {
  for (const char* name : {"f2_edges", "f2_edges_big"}) {
    const std::vector<double> values = load_npy<double>(from_numpy(name)).to_vector();
    EXPECT_THAT(values, ElementsAre(0, 0x1p-24, -0x3FFp-24, 0x1p-14, 0.333251953125, -2, 65504, HUGE_VAL, -HUGE_VAL,
                                    testing::IsNan()));
    EXPECT_TRUE(std::signbit(values.at(0)));
  }
  EXPECT_EQ(load<std::int32_t>(npy("<f2", "(1,)", "\0\xC0"s)).read_scalar(), -2);
  expect_refusal<std::int32_t>(npy("<f2", "(1,)", "\0\x7C"s), "element 0 is inf, which i32 cannot hold");
}

TEST_F(Npy, ReadsEachOfNumPysSpellingsOfAType) {
  // What numpy.load makes of the same bytes under each spelling.
  const std::vector<std::pair<double, std::string>> spellings{
      {1.0, "? |? b1 bool bool_"},
      {-63.0, "b <b int8 byte"},
      {193.0, "B uint8 ubyte"},
      {-15679.0, "h int16 short"},
      {49857.0, "H uint16 ushort"},
      {-993803583.0, "i int32 intc"},
      {3301163713.0, "I uint32 uintc"},
      {-3.9789931930465234e+18, "l q n p int64 long longlong intp int_ int"},
      {1.4467750880663028e+19, "L Q N P uint64 ulong ulonglong uintp uint"},
      {-3.376953125, "e float16 half"},
      {-1566.0860595703125, "f float32 single"},
      {-4.1424427293133705e+42, "d <d =d |d <f08 float64 double float"},
      {-629639563.5529718, ">d"},
      {-2.87890625, ">e"},
      {-1044200508.0, ">i"},
  };
  for (const auto& [expected, codes] : spellings) {
    std::istringstream words(codes);
    for (std::string code; words >> code;)
      EXPECT_EQ(load<double>(npy(code, "(1,)", "\xC1\xC2\xC3\xC4\xC5\xC6\xC7\xC8")).read_scalar(), expected) << code;
  }
  for (const std::string code : {"", "f0", "f3", "d8", "g", "f16", "Float64", "U1"})
    expect_refusal(npy(code, "(1,)", ""), "the elements have NumPy's type '" + code + "'");
  expect_refusal(npy("<D", "(1,)", ""), "the elements are complex");
}

TEST_F(Npy, WritesTheBytesThatNumPyWrites) {
  EXPECT_EQ(saved(index_f64(0, 3, 2) / 4 + index_f64(1, 3, 2) * 0.75), read_file(from_numpy("f8_matrix")));
  EXPECT_EQ(saved(index_i32(0, 3) != 1), read_file(from_numpy("bool_vector")));
  EXPECT_EQ(saved(zeros_u64(3, 0)), read_file(from_numpy("u8_empty")));
}

TEST_F(Npy, EachTypeAndShapeComesBack) {
  expect_round_trip<bool>("|b1");
  expect_round_trip<std::int32_t>("<i4");
  expect_round_trip<std::uint32_t>("<u4");
  expect_round_trip<std::int64_t>("<i8");
  expect_round_trip<std::uint64_t>("<u8");
  expect_round_trip<float>("<f4");
  expect_round_trip<double>("<f8");
  for (const auto& [shape, text] :
       {std::pair(Shape(), "(1,)"), {0, "(0,)"}, {{1, 3}, "(3, 1)"}, {{2, 1, 1, 5}, "(5, 1, 1, 2)"}}) {
    EXPECT_THAT(saved(Arrayf32::full(shape, 1)), HasSubstr(text));
    EXPECT_EQ(load_npy<float>(path).shape(), shape);
  }
}

TEST_F(Npy, ConvertsOnlyWhatTheTypeCanHold) {
  EXPECT_EQ(load<float>(saved(Arrayf64(0.1))).read_scalar(), 0.1f);
  EXPECT_EQ(load<std::int32_t>(saved(Arrayf64(-3))).read_scalar(), -3);
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(load<std::int64_t>(saved(Arrayu64(kLargest))).read_scalar(), kLargest);
  expect_refusal<std::int32_t>(saved(make({1.0, 0.25})), "element 1 is 0.25, which i32 cannot hold");
  expect_refusal<std::uint32_t>(saved(Arrayi32(-1)), "element 0 is -1, which u32 cannot hold");
  expect_refusal<std::int64_t>(saved(Arrayf64(0x1p63)), "element 0 is 9.223372036854776e+18, which i64 cannot hold");
  expect_refusal<bool>(saved(Arrayi32(2)), "element 0 is 2, which bool cannot hold");
  expect_refusal<float>(saved(Arrayf64(1e300)), "element 0 is 1e+300, which f32 cannot hold");
}

TEST_F(Npy, RefusesWhatItCannotRead) {
  expect_refusal("", "the file is empty");
  expect_refusal("1,2,3\n4,5,6\n", "this is not a .npy file");
  expect_refusal("\x1F\x8B\x08", "the file is compressed with gzip");
  expect_refusal("PK\3\4", "this is a .npz or zip archive");
  expect_refusal("\x93NUMPY\4\0"s, "the format's version is 4");
  expect_refusal(npy("<f8", "(1,)", "").substr(0, 30), "the file ends inside its header");
  expect_refusal(npy("<c16", "(1,)", ""), "the elements are complex");
  expect_refusal(npy("|O", "(1,)", ""), "the elements have NumPy's type 'O'");
  expect_refusal(with_header("{'descr': [('a', '<f8')]}"), "the elements are records");
  expect_refusal(with_header("{'descr': '<f8', 'fortran_order': True}"), "the header has no 'shape'");
  expect_refusal(npy("<f8", "(-1,)", ""), "the header is damaged: it needs an extent at '-1,)}");
  expect_refusal(npy("<f8", "(2, 2, 2, 2, 2)", ""), "the array has 5 axes, but the limit is 4");
}

TEST_F(Npy, AllocatesNothingOnAHeadersWord) {
  expect_refusal(npy("<f8", "(1000000, 1000000000)", "abc"), "the file ends after 3 of the 8000000000000000 bytes");
  expect_refusal(npy("<f8", "(4294967296, 4294967296)", ""), "the shape is past the limit");
  expect_refusal("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "the header has 4294967295 bytes, but the limit is 65535");
}

TEST_F(Npy, AFullDiskLeavesTheOldFileWhole) {
  const std::string old = saved(make({1.0, 2.0}));
  const Arrayf64 large = make(std::vector<double>(100'000));
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{1 << 16, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  expect_error<FileError>([&] { save_npy(path, large); }, "a.npy: cannot write: File too large");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(read_file(path), old);
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Npy, AnArrayThatFailsLeavesTheOldFileWhole) {
  const std::string old = saved(make({1.0, 2.0}));
  EXPECT_THROW(save_npy(path, gather(make({1.0, 2.0}), make({0, 5}))), IndexError);
  EXPECT_EQ(read_file(path), old);
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Npy, SaysWhyAPathCannotBeWritten) {
  expect_error<FileError>([&] { save_npy(folder / "none/a.npy", Arrayf32(1)); },
                          "none/a.npy: cannot write: No such file");
  expect_error<FileError>([&] { save_npy(folder.path(), Arrayf32(1)); }, "cannot write: Is a directory");
}

TEST_F(Npy, ASaveKeepsLinksAndPermissions) {
  save_npy(path, Arrayf32(1));
  fs::permissions(path, fs::perms::owner_all);
  fs::create_symlink("a.npy", folder / "link.npy");
  save_npy(folder / "link.npy", Arrayf32(2));
  EXPECT_TRUE(fs::is_symlink(folder / "link.npy"));
  EXPECT_EQ(load_npy<float>(path).read_scalar(), 2);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
}

TEST_F(Npy, GoesThroughAPipe) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  std::vector<double> values(100'000);
  std::iota(values.begin(), values.end(), 0);
  const auto writer = std::async(std::launch::async, [&] { save_npy(path, make(values)); });
  EXPECT_EQ(load_npy<double>(path).to_vector(), values);
  writer.wait();
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(Npy, DoesNotWaitForAPipesWriterToClose) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  std::fstream writer(path, std::ios::in | std::ios::out | std::ios::binary);
  writer << npy("|u1", "(2,)", "\1\2") << std::flush;
  EXPECT_THAT(load_npy<std::int32_t>(path).to_vector(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace steep::test
