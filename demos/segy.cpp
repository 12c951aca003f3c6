// SEG-Y files, through segyio's C library.
#include "segy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <system_error>

#ifdef STEEP_HAVE_SEGYIO
#include <segyio/segy.h>
#endif

namespace demo::segy {

void refuse(const std::string& path, const std::string& problem) {
  throw steep::FileError(fmt::format("{}: {}", path, problem));
}

#ifdef STEEP_HAVE_SEGYIO

namespace {

using Handle = std::unique_ptr<segy_file, decltype(&segy_close)>;
using BinaryHeader = std::array<char, SEGY_BINARY_HEADER_SIZE>;
using TraceHeader = std::array<char, SEGY_TRACE_HEADER_SIZE>;

std::string system_problem() { return std::generic_category().message(errno); }

int field(const BinaryHeader& bytes, SEGY_BINFIELD name) {
  std::int32_t value = 0;
  segy_get_bfield(bytes.data(), name, &value);
  return value;
}

int field(const TraceHeader& bytes, SEGY_FIELD name) {
  std::int32_t value = 0;
  segy_get_field(bytes.data(), name, &value);
  return value;
}

/// Some versions of segyio give a field of two bytes without its sign.
int short_field(const TraceHeader& bytes, SEGY_FIELD name) { return static_cast<std::int16_t>(field(bytes, name)); }

Header parse(const TraceHeader& bytes) {
  // A positive scalar multiplies, and a negative one divides.
  const auto scaled = [&](SEGY_FIELD name, SEGY_FIELD scalar) {
    const double value = field(bytes, name), by = short_field(bytes, scalar);
    return by < 0 ? value / -by : value * std::max(by, 1.0);
  };
  const int kind = short_field(bytes, SEGY_TR_TRACE_ID);
  return {.record = field(bytes, SEGY_TR_FIELD_RECORD),
          .channel = field(bytes, SEGY_TR_NUMBER_ORIG_FIELD),
          .source_x = scaled(SEGY_TR_SOURCE_X, SEGY_TR_SOURCE_GROUP_SCALAR),
          .source_depth =
              scaled(SEGY_TR_SOURCE_DEPTH, SEGY_TR_ELEV_SCALAR) - scaled(SEGY_TR_SOURCE_SURF_ELEV, SEGY_TR_ELEV_SCALAR),
          .receiver_x = scaled(SEGY_TR_GROUP_X, SEGY_TR_SOURCE_GROUP_SCALAR),
          .receiver_depth = 0 - scaled(SEGY_TR_RECV_GROUP_ELEV, SEGY_TR_ELEV_SCALAR),
          .cdp_x = scaled(SEGY_TR_CDP_X, SEGY_TR_SOURCE_GROUP_SCALAR),
          .delay = short_field(bytes, SEGY_TR_DELAY_REC_TIME),
          .live = kind < 2 || kind > 10};
}

/// Takes a sample that segy_to_native has converted.
float sample_at(const char* bytes, int format) {
  const auto as = [&](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<float>(value);
  };
  if (format == SEGY_SIGNED_INTEGER_4_BYTE) return as(std::int32_t{});
  if (format == SEGY_SIGNED_SHORT_2_BYTE) return as(std::int16_t{});
  return as(float{});
}

/// Reads the binary header, and tells segyio the format and the byte order that it shows.
BinaryHeader start_reading(const std::string& path, segy_file* handle) {
  BinaryHeader binary{};
  errno = 0;
  if (segy_binheader(handle, binary.data()) != SEGY_OK)
    refuse(path, errno != 0 ? "cannot read: " + system_problem() : "is shorter than SEG-Y's 3,600 bytes of headers");
  const int code = segy_format(binary.data());
  const bool little_endian = code % 256 == 0;
  const int format = little_endian ? code / 256 : code;
  if (format != SEGY_IBM_FLOAT_4_BYTE && format != SEGY_IEEE_FLOAT_4_BYTE && format != SEGY_SIGNED_INTEGER_4_BYTE &&
      format != SEGY_SIGNED_SHORT_2_BYTE) {
    refuse(path, fmt::format("has the sample format {}, but must be SEG-Y with IBM floats (1), integers (2 or 3) or "
                             "IEEE floats (5)",
                             format));
  }
  segy_set_format(handle, format | (little_endian ? SEGY_LSB : SEGY_MSB));
  segy_binheader(handle, binary.data());
  if (segy_samples(binary.data()) <= 0) refuse(path, "its binary header gives no number of samples");
  if (field(binary, SEGY_BIN_MEASUREMENT_SYSTEM) == 2) refuse(path, "is in feet, but must be in metres");
  if (segy_trace0(binary.data()) < SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE)
    refuse(path, "does not say how many extended textual headers it has");
  return binary;
}

/// Forty lines of eighty characters.
std::string textual_header(std::vector<std::string> lines) {
  lines.resize(38);
  lines.insert(lines.end(), {"SEG Y REV1", "END TEXTUAL HEADER"});
  std::string text;
  for (std::size_t k = 0; k < lines.size(); ++k) text += fmt::format("C{:>2} {:<76.76}", k + 1, lines[k]);
  return text;
}

TraceHeader format_header(const std::string& path, const File& file, int trace) {
  // In centimetres, which reach any northing.
  constexpr int kScalar = -100;
  const auto scaled = [&](double metres) {
    const double value = std::round(metres * -kScalar);
    if (std::abs(value) > std::numeric_limits<std::int32_t>::max())
      refuse(path, fmt::format("cannot hold a position of {:g} m", metres));
    return static_cast<int>(value);
  };
  const Header& header = file.headers[static_cast<std::size_t>(trace)];
  TraceHeader bytes{};
  const auto set = [&](SEGY_FIELD name, int value) { segy_set_field(bytes.data(), name, value); };
  set(SEGY_TR_SEQ_LINE, trace + 1);
  set(SEGY_TR_SEQ_FILE, trace + 1);
  set(SEGY_TR_FIELD_RECORD, header.record);
  set(SEGY_TR_NUMBER_ORIG_FIELD, header.channel);
  set(SEGY_TR_ENSEMBLE, header.record == 0 ? trace + 1 : 0);
  set(SEGY_TR_TRACE_ID, header.live ? 1 : 2);
  set(SEGY_TR_OFFSET, scaled(header.receiver_x - header.source_x) / -kScalar);
  set(SEGY_TR_RECV_GROUP_ELEV, scaled(-header.receiver_depth));
  set(SEGY_TR_SOURCE_DEPTH, scaled(header.source_depth));
  set(SEGY_TR_ELEV_SCALAR, kScalar);
  set(SEGY_TR_SOURCE_GROUP_SCALAR, kScalar);
  set(SEGY_TR_SOURCE_X, scaled(header.source_x));
  set(SEGY_TR_GROUP_X, scaled(header.receiver_x));
  set(SEGY_TR_COORD_UNITS, 1);
  set(SEGY_TR_DELAY_REC_TIME, header.delay);
  set(SEGY_TR_SAMPLE_COUNT, static_cast<int>(file.samples.shape().height));
  set(SEGY_TR_SAMPLE_INTER, file.interval);
  set(SEGY_TR_CDP_X, scaled(header.cdp_x));
  return bytes;
}

}  // namespace

File read(const std::string& path) {
  const Handle handle(segy_open(path.c_str(), "rb"), segy_close);
  if (!handle) refuse(path, "cannot read: " + system_problem());
  const BinaryHeader binary = start_reading(path, handle.get());
  const int format = segy_format(binary.data()), samples = segy_samples(binary.data());
  const int size = segy_trsize(format, samples);
  const long first = segy_trace0(binary.data());
  int traces = 0;
  if (segy_traces(handle.get(), &traces, first, size) != SEGY_OK)
    refuse(path, fmt::format("is cut short, or its traces do not all have {} samples", samples));
  if (traces == 0) refuse(path, "has no traces");

  File file{.interval = static_cast<std::uint16_t>(field(binary, SEGY_BIN_INTERVAL))};
  std::vector<float> values;
  std::vector<char> data(static_cast<std::size_t>(size));
  for (int trace = 0; trace < traces; ++trace) {
    TraceHeader bytes{};
    if (segy_traceheader(handle.get(), trace, bytes.data(), first, size) != SEGY_OK ||
        segy_readtrace(handle.get(), trace, data.data(), first, size) != SEGY_OK)
      refuse(path, fmt::format("cannot read trace {}", trace + 1));
    file.headers.push_back(parse(bytes));
    if (file.interval == 0) file.interval = static_cast<std::uint16_t>(field(bytes, SEGY_TR_SAMPLE_INTER));
    segy_to_native(format, samples, data.data());
    for (int k = 0; k < samples; ++k) {
      values.push_back(sample_at(data.data() + k * (size / samples), format));
      if (!std::isfinite(values.back()))
        refuse(path, fmt::format("sample {} of trace {} is {}", k + 1, trace + 1, values.back()));
    }
  }
  file.samples = transpose(reshape(steep::make(values), {samples, traces}));
  return file;
}

void write(const std::string& path, const File& file, const std::vector<std::string>& description) {
  const int traces = static_cast<int>(file.headers.size()), samples = static_cast<int>(file.samples.shape().height);
  if (samples > kMostInTwoBytes || file.interval > kMostInTwoBytes) {
    refuse(path, fmt::format("cannot hold {} samples at an interval of {}: SEG-Y's limit for each is {}", samples,
                             file.interval, kMostInTwoBytes));
  }
  const auto check = [&](bool done) {
    if (!done) refuse(path, "cannot write: " + system_problem());
  };
  const auto in_first_record = std::ranges::count(file.headers, file.headers[0].record, &Header::record);
  BinaryHeader binary{};
  const auto set = [&](SEGY_BINFIELD name, int value) { segy_set_bfield(binary.data(), name, value); };
  set(SEGY_BIN_TRACES, file.headers[0].record == 0 ? 1 : static_cast<int>(in_first_record));
  set(SEGY_BIN_INTERVAL, file.interval);
  set(SEGY_BIN_SAMPLES, samples);
  set(SEGY_BIN_FORMAT, SEGY_IEEE_FLOAT_4_BYTE);
  set(SEGY_BIN_MEASUREMENT_SYSTEM, 1);
  set(SEGY_BIN_SEGY_REVISION, 0x100);
  set(SEGY_BIN_TRACE_FLAG, 1);
  std::vector<float> values = transpose(file.samples).to_vector();
  segy_from_native(SEGY_IEEE_FLOAT_4_BYTE, static_cast<long long>(values.size()), values.data());

  const Handle handle(segy_open(path.c_str(), "w+b"), segy_close);
  check(handle != nullptr);
  check(segy_write_textheader(handle.get(), 0, textual_header(description).c_str()) == SEGY_OK);
  check(segy_write_binheader(handle.get(), binary.data()) == SEGY_OK);
  const long first = segy_trace0(binary.data());
  const int size = segy_trace_bsize(samples);
  for (int trace = 0; trace < traces; ++trace) {
    check(segy_write_traceheader(handle.get(), trace, format_header(path, file, trace).data(), first, size) == SEGY_OK);
    check(segy_writetrace(handle.get(), trace, values.data() + std::ptrdiff_t{trace} * samples, first, size) ==
          SEGY_OK);
  }
  check(segy_flush(handle.get(), false) == SEGY_OK);
}

#else

constexpr const char* kNoSegyio =
    "this build has no SEG-Y. Install segyio (Debian's libsegyio-dev), and run CMake again with STEEP_WITH_SEGYIO on";

File read(const std::string& path) { refuse(path, kNoSegyio); }

void write(const std::string& path, const File&, const std::vector<std::string>&) { refuse(path, kNoSegyio); }

#endif

}  // namespace demo::segy
