// Parses a demo's flags, and writes its pictures.
#include "demo.hpp"

#include <png.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <limits>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

// The flags need no regular expressions, which are slow to compile.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

namespace demo {
namespace {

[[noreturn]] void refuse(const cxxopts::KeyValue& flag, std::string_view problem) {
  throw std::invalid_argument(fmt::format("--{} is '{}', which {}", flag.key(), flag.value(), problem));
}

// cxxopts only splits the command line. Its own conversions take 1e-3x for a number, and let some overflows wrap.

void convert(const cxxopts::KeyValue& flag, std::string& text) { text = flag.value(); }

void convert(const cxxopts::KeyValue& flag, bool& on) {
  const std::string& text = flag.value();
  on = text == "true" || text == "True" || text == "1";
  if (!on && text != "false" && text != "False" && text != "0") refuse(flag, "is not true or false");
}

void convert(const cxxopts::KeyValue& flag, double& number) {
  std::istringstream stream(flag.value());
  stream >> number;
  if (stream.fail() && std::abs(number) >= std::numeric_limits<double>::max()) refuse(flag, "is too large");
  if (char extra = 0; stream.fail() || stream >> extra) refuse(flag, "is not a number");
  if (number < 0) refuse(flag, "is negative");
}

template <std::integral T>
void convert(const cxxopts::KeyValue& flag, T& number) {
  std::string_view digits = flag.value();
  const bool negative = digits.starts_with('-');
  if (negative) digits.remove_prefix(1);
  const bool hexadecimal = digits.starts_with("0x");
  if (hexadecimal) digits.remove_prefix(2);
  std::uint64_t magnitude = 0;
  const char *const first = digits.data(), *const last = first + digits.size();
  const auto [end, error] = std::from_chars(first, last, magnitude, hexadecimal ? 16 : 10);
  if (end != last || error == std::errc::invalid_argument) refuse(flag, "is not a whole number in digits");
  if (negative) refuse(flag, "is negative");
  if (error != std::errc() || !std::in_range<T>(magnitude))
    refuse(flag, fmt::format("is more than the limit of {}", std::numeric_limits<T>::max()));
  number = static_cast<T>(magnitude);
}

/// Keeps a flag's value as text. A switch needs no value, and --help shows none for it.
class FlagText : public cxxopts::values::standard_value<std::string> {
 public:
  explicit FlagText(bool is_switch) : is_switch_(is_switch) {}
  bool is_boolean() const override { return is_switch_; }
  std::shared_ptr<cxxopts::Value> clone() const override { return std::make_shared<FlagText>(*this); }

 private:
  bool is_switch_;
};

}  // namespace

int Demo::run(int argc, char** argv, const std::function<void()>& body) {
  try {
    cxxopts::Options options(name_, description_);
    options.add_options()("h,help", "Show this text");
    for (const Flag& each : flags_) {
      const bool is_switch = std::holds_alternative<bool*>(each.variable);
      const auto value = std::make_shared<FlagText>(is_switch);
      value->default_value(std::visit([](auto* variable) { return fmt::to_string(*variable); }, each.variable));
      if (is_switch) value->implicit_value("true");
      options.add_options()(each.name, each.help, value);
    }
    const cxxopts::ParseResult parsed = options.parse(argc, argv);
    for (const cxxopts::KeyValue& argument : parsed.arguments()) {
      given_.insert(argument.key());
      const auto found = std::ranges::find(flags_, argument.key(), &Flag::name);
      if (found != flags_.end()) std::visit([&](auto* variable) { convert(argument, *variable); }, found->variable);
    }
    if (given("help")) {
      fmt::print("{}\nSTEEP_ENGINE (auto, interpreter, jit) and STEEP_DEVICE choose where it runs.\n", options.help());
      return 0;
    }
    if (!parsed.unmatched().empty())
      throw std::invalid_argument(fmt::format("'{}' is not a flag; try --help", parsed.unmatched()[0]));
    for (const auto& check : checks_) check();
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name_, error.what());
    return 1;
  }
}

int run_monte_carlo(const char* name, const char* description, std::size_t paths, MonteCarlo in_f32, MonteCarlo in_f64,
                    int argc, char** argv) {
  std::uint64_t seed = 0;
  bool f64 = false;
  return Demo(name, description)
      .size("paths", paths, "How many paths")
      .flag("seed", seed, "The generator's seed")
      .flag("f64", f64, "Compute in double precision")
      .run(argc, argv, [&] {
        const auto start = std::chrono::steady_clock::now();
        (f64 ? in_f64 : in_f32)(paths, seed);
        show_time_since(start);
      });
}

void write_png(const std::string& path, const steep::Arrayu32& picture) {
  const std::vector<std::uint32_t> wide = picture.to_vector();
  const std::vector<unsigned char> pixels(wide.begin(), wide.end());
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.shape().width),
                  .height = static_cast<png_uint_32>(picture.shape().height),
                  .format = PNG_FORMAT_GRAY};
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) == 0)
    throw steep::FileError(fmt::format("cannot write {}: {}", path, image.message));
}

}  // namespace demo
