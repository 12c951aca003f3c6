// steep-info: lists devices, shows the default and why, runs a self-test, and shows or clears the cache.
#include <fmt/format.h>

#include <cstdio>
#include <steep/steep.hpp>
#include <string_view>

#include "jit/device/device.hpp"
#include "jit/device/disk_cache.hpp"
#include "tune.hpp"

namespace {

using namespace steep;
using detail::jit::DiskCache;

constexpr std::string_view kUsage = R"(Usage: steep-info [option]...
With no option, lists the OpenCL devices, the one that Steep uses and the kernel cache.

  --self-test    checks that the device gives the interpreter's bits
  --tune         searches launch shapes and stores the best in the cache
  --cache        shows the kernel cache
  --clear-cache  removes the cached kernels and tunings
  --help         shows this text

STEEP_DEVICE and STEEP_CACHE_DIR apply, as in any program that uses Steep.
)";

double mebibytes(std::uintmax_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

void show_devices() {
  const auto all = detail::jit::list_devices();
  for (std::size_t k = 0; k < all.size(); ++k) {
    const auto& device = all[k];
    fmt::print(
        "{}: {}\n   {}, {} compute units, {:.0f} MiB, {}, {}\n   {}\n", k, device.name, device.gpu ? "GPU" : "CPU",
        device.compute_units, mebibytes(device.memory), device.fp64 ? "f32 and f64" : "f32 only",
        device.rounds_f32_exactly && device.keeps_denormals ? "exact results" : "results may differ in their last bits",
        device.platform);
  }
  const auto choice = detail::jit::choose_device(Options().device);
  fmt::print("default: {}, because {}\n", choice.device.name, choice.reason);
}

void show_cache() {
  const std::filesystem::path folder = Options().cache_dir;
  if (folder.empty()) return fmt::print("cache: off\n");
  const DiskCache::Usage usage = DiskCache::usage(folder);
  fmt::print("cache: {}, {} entries, {:.1f} of {:.0f} MiB\n", folder.string(), usage.entries, mebibytes(usage.bytes),
             mebibytes(DiskCache::kDefaultCapacity));
}

template <class Compute>
bool agrees(std::string_view name, Compute compute) {
  const auto on = [&](Engine engine) {
    const UseEngine scope(engine);
    return compute().to_vector();
  };
  const bool same = on(Engine::Interpreter) == on(Engine::Jit);
  fmt::print("{:<28} {}\n", name, same ? "ok" : "DIFFERS");
  return same;
}

template <class T>
Array<T> normals(Shape shape, RNGVariant variant = RNG_PHILOX) {
  RNG<T> rng(variant, 1);
  Array<T> walk = 0;
  for (int step = 0; step < 10; ++step) walk += rng_normal_make(rng, shape);
  return walk;
}

bool self_test() {
  const UseMath exact(Math::Exact);
  const auto device = detail::jit::choose_device(Options().device).device;
  fmt::print("testing {}\n", device.name);
  bool good = agrees("a rolled random walk", [] { return normals<float>(100'003); });
  good &= agrees("exp, log, erfc and division", [] {
    const Arrayf32 x = normals<float>(10'007, RNG_THREEFRY);
    return exp(x) / log(2 + x * x) + erfc(x);
  });
  good &= agrees("row and column sums", [] {
    const Arrayf32 x = normals<float>({1031, 257});
    return sum(x, Axis::X) * sum(x, Axis::Y);
  });
  good &= agrees("sort and cumsum", [] { return cumsum(sort(normals<float>(50'021))); });
  if (device.fp64) good &= agrees("f64", [] { return variance(exp(normals<double>(100'003))); });
  Arrayi32 squares = index_i32(0, 1000);
  CL("__kernel void square(__global int* a) { a[get_global_id(0)] *= a[get_global_id(0)]; }") << squares;
  const bool inline_works = sum(squares).read_scalar() == 999 * 1000 * 1999 / 6;
  fmt::print("{:<28} {}\n", "an inline kernel", inline_works ? "ok" : "WRONG");
  return good && inline_works;
}

int run(std::string_view option) {
  if (option == "--self-test") return self_test() ? 0 : 1;
  if (option == "--tune") {
    tune();
    return 0;
  }
  if (option == "--clear-cache") DiskCache::shrink(Options().cache_dir, 0);
  if (option.empty()) show_devices();
  if (option.empty() || option == "--cache" || option == "--clear-cache") {
    show_cache();
    return 0;
  }
  if (option == "--help" || option == "-h") {
    fmt::print("{}", kUsage);
    return 0;
  }
  fmt::print(stderr, "steep-info: unknown option {}\n\n{}", option, kUsage);
  return 2;
}

}  // namespace

int main(int argc, char** argv) try {
  int status = argc == 1 ? run("") : 0;
  for (int k = 1; k < argc && status == 0; ++k) status = run(argv[k]);
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "steep-info: %s\n", error.what());
  return 1;
}
