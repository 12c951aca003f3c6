// The program around wave.hpp. It draws the record, in which the direct wave is two lines and the echo a hyperbola.
#include "wave.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "demo.hpp"

namespace {

using namespace steep;

void check(const demo::Shot& shot) {
  if (shot.depth < 5) throw std::invalid_argument("--depth must be at least 5, to put the reflector below the source");
  const auto [slowest, fastest] = std::minmax(shot.speed, shot.lower_speed);
  demo::check_grid(shot.spacing, shot.dt, shot.frequency, slowest, fastest);
}

/// Time runs down the page. Grey is 0, and the square root brings out the weak echoes.
Arrayu32 shades(const Arrayf32& record) {
  const Arrayf32 level = clamp(record / max(0.2F * max(abs(record)), 1e-30F), -1, 1);
  return cast<std::uint32_t>(128 + 127 * sign(level) * sqrt(abs(level)));
}

/// In two dimensions a pulse has a tail, which puts its peak about a tenth of a period after distance / speed.
void report_direct_wave(const demo::Shot& shot, const Arrayf32& record) {
  const int cells = std::min(shot.source_column(), 30);
  const double distance = cells * shot.spacing, known = distance / shot.speed;
  if (cells == 0 || shot.steps * shot.dt < known + shot.delay() + 0.5 / shot.frequency) return;
  const auto peak = static_cast<double>(argmax(record(shot.source_column() - cells, Range{})).read_scalar());
  fmt::print("direct wave: {:.3f} s to its peak at {} m\nknown: {:.3f} s, the distance over the speed\n",
             peak * shot.dt - shot.delay(), distance, known);
}

}  // namespace

int main(int argc, char** argv) {
  demo::Shot shot;
  std::string output = "wave.png", npy = "wave.npy";
  return demo::Demo("wave", "Fires an acoustic shot over two layers, and draws what a line of receivers records.")
      .size("width", shot.width, "Cells across, and so receivers")
      .size("depth", shot.depth, "Cells down")
      .size("steps", shot.steps, "Time steps")
      .positive("spacing", shot.spacing, "A cell's side, in metres")
      .positive("dt", shot.dt, "The time step, in seconds")
      .positive("speed", shot.speed, "The upper layer's speed, in m/s")
      .positive("lower-speed", shot.lower_speed, "The lower layer's speed, in m/s")
      .positive("frequency", shot.frequency, "The source's peak frequency, in Hz")
      .flag("output", output, "The PNG file to write")
      .flag("npy", npy, "The NumPy file to write")
      .run(argc, argv, [&] {
        check(shot);
        const auto start = std::chrono::steady_clock::now();
        const Arrayf32 record = demo::shoot(shot, [&](int step, const Arrayf32& u) {
          if (step % std::max(shot.steps / 10, 1) != 0 && step != shot.steps) return;
          fmt::print("step {} of {}: the field peaks at {:.3g}\n", step, shot.steps, max(abs(u)).read_scalar());
          std::fflush(stdout);
        });
        save_npy(npy, record);
        demo::show_time_since(start);
        report_direct_wave(shot, record);
        demo::write_png(output, shades(record));
        fmt::print("picture: {} (receivers across, time down)\nrecord: {}\n", output, npy);
      });
}
