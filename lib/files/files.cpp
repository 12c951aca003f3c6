// Opens files for the parsers, and turns their host data into matrices and arrays.
#include <fmt/format.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <new>
#include <steep/files.hpp>
#include <string>
#include <system_error>

#include "core/ir/type.hpp"
#include "core/support/float_mode.hpp"
#include "core/support/host_memory.hpp"
#include "core/support/log.hpp"
#include "core/support/text.hpp"
#include "lib/files/matrix_market.hpp"
#include "lib/files/npy.hpp"
#include "lib/files/npy_header.hpp"
#include "lib/files/replace.hpp"
#include "lib/files/text_file.hpp"

namespace steep {
namespace detail {
namespace {

/// The system would stop at a NUL, and so take another file.
void require_whole(const std::filesystem::path& path) {
  if (path.native().find('\0') != std::string::npos)
    throw FileError(fmt::format("{}: a path cannot hold a NUL character", printable(path.string())));
}

/// `load` gets an Input with the file's name and size. It opens the file, and sets `read`.
template <class Load>
auto load_from(const std::filesystem::path& path, Load load) {
  require_whole(path);
  std::error_code no_size;
  const std::size_t bytes = std::filesystem::file_size(path, no_size);
  Input input{printable(path.string()), {}, no_size ? 0 : bytes};
  if (no_size == std::errc::is_a_directory) input.fail("cannot read: " + no_size.message());
  const DefaultFloatMode mode;
  try {
    return load(input);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(fmt::format("{}: its contents do not fit in memory", input.name));
  }
}

/// Even an empty row takes memory and time, so a few lines of text can ask for much of both.
void warn_of_empty_rows(const std::filesystem::path& path, std::size_t rows, std::size_t entries) {
  if (rows <= kQuietRows + kRowsPerEntry * entries) return;
  warn(fmt::format("{}: the matrix has {} rows for only {} entries, and each row takes memory",
                   printable(path.string()), rows, entries));
}

template <class Handle, class AnyType>
Handle load_array(const std::filesystem::path& path, AnyType type) {
  return load_from(path, [&](Input& input) {
    // Not a TextFile: an array ends at its last element, and a pipe's writer may stay open after that.
    std::ifstream stream(path, std::ios::binary);
    if (!stream) input.fail("cannot read: " + std::generic_category().message(errno));
    input.read = [&](char* out, std::size_t count) {
      if (stream.read(out, static_cast<std::streamsize>(count)).bad()) input.fail("reading failed");
      return static_cast<std::size_t>(stream.gcount());
    };
    const auto array = std::make_shared<HostArray>(parse_npy(input, type));
    return adopt_elements(type, array->shape, {array, array->bytes.data()}, array->shape.size());
  });
}

template <class Handle, class AnyType>
void save_array(const std::filesystem::path& path, const Handle& array, AnyType type, std::size_t element_size,
                Site site) {
  require_whole(path);
  const std::size_t count = array.shape().size(), bytes = count * element_size;
  const HostMemory elements = allocate_host(bytes);
  read_exactly("save_npy", array, elements.get(), count, site);
  replace_file(path, {format_npy_header(type, array.shape()), {static_cast<const char*>(elements.get()), bytes}});
}

}  // namespace

template <class T>
MatrixEntries<T> load_matrix_market(const std::filesystem::path& path, const ChooseRows& choose) {
  return load_from(path, [&](Input& input) {
    TextFile file(path, input);
    input.read = [&](char* out, std::size_t count) { return file.read(out, count); };
    try {
      return parse_matrix_market<T>(input, choose);
    } catch (const FileError&) {
      // Damaged gzip data can unpack to wrong text long before its checksum. The damage is then the cause to report.
      file.check_rest();
      throw;
    }
  });
}
template MatrixEntries<float> load_matrix_market(const std::filesystem::path&, const ChooseRows&);
template MatrixEntries<double> load_matrix_market(const std::filesystem::path&, const ChooseRows&);

Value load_npy(const std::filesystem::path& path, Type type) { return load_array<Value>(path, type); }
Complex load_npy(const std::filesystem::path& path, ComplexType type) { return load_array<Complex>(path, type); }

void save_npy(const std::filesystem::path& path, const Value& array, Site site) {
  save_array(path, array, array.type(), size_of(array.type()), site);
}
void save_npy(const std::filesystem::path& path, const Complex& z, Site site) {
  save_array(path, z, ComplexType{z.re.type()}, 2 * size_of(z.re.type()), site);
}

}  // namespace detail

template <std::floating_point T>
SparseMatrix<T> read_matrix_market(const std::filesystem::path& path) {
  const auto entries = detail::load_matrix_market<T>(path, {});
  detail::warn_of_empty_rows(path, entries.rows, entries.triplets.size());
  return SparseMatrix<T>::from_triplets(entries.rows, entries.columns, entries.triplets);
}

template SparseMatrix<float> read_matrix_market(const std::filesystem::path&);
template SparseMatrix<double> read_matrix_market(const std::filesystem::path&);

}  // namespace steep
