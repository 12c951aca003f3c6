// Parses a demo's flags, and writes its pictures.
#include "demo.hpp"

#include <png.h>

#include <cstdio>
#include <exception>

// The flags need no regular expressions, which are slow to compile.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

namespace demo {

int Demo::run(int argc, char** argv, const std::function<void()>& body) {
  try {
    cxxopts::Options options(name_, description_);
    options.add_options()("h,help", "Show this text");
    for (const Flag& each : flags_) {
      const auto add = [&](auto* variable) {
        options.add_options()(each.name, each.help,
                              cxxopts::value(*variable)->default_value(fmt::to_string(*variable)));
      };
      std::visit(add, each.variable);
    }
    const cxxopts::ParseResult parsed = options.parse(argc, argv);
    for (const cxxopts::KeyValue& argument : parsed.arguments()) given_.insert(argument.key());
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
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        fmt::print("device: {}\ntime: {:.2f} s, with start-up and kernel builds\n", device_used(), time.count());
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
