// The stencil of the program wave3d alone, beside hand-written OpenCL on a GPU and an OpenMP loop on a CPU.
#include <algorithm>
#include <array>
#include <iterator>
#include <memory>

#include "core/support/host_memory.hpp"
#include "hand.hpp"
#include "hand/stencil_openmp.hpp"
#include "programs/acoustic.hpp"

namespace bench {
namespace wave_stencil {
namespace {

using namespace steep;

constexpr const char* kSource =
#include "hand_stencil.inc"
    ;

/// It is even, so a baseline's last field is in the array that held its first.
constexpr int kSteps = 10;

/// The baselines for a GPU need extents that are multiples of 128, 16 and 32.
struct Problem {
  explicit Problem(Shape extents)
      : shape(extents),
        u(noise(shape.size(), 1, -0.5F)),
        previous(noise(shape.size(), 2, -0.5F)),
        v2(noise(shape.size(), 3)),
        damp(noise(shape.size(), 4)) {
    // The ranges of wave3d, in which the scheme is stable.
    for (float& value : v2) value = 0.09F + 0.07F * value;
    for (float& value : damp) value *= 0.3F;
  }

  Shape shape;
  std::vector<float> u, previous, v2, damp;
};

Contender in_steep(const Problem& problem) {
  const Shape shape = problem.shape;
  const Arrayf32 first_u = on_device(shape, problem.u), first_previous = on_device(shape, problem.previous);
  const Arrayf32 v2 = on_device(shape, problem.v2), damp = on_device(shape, problem.damp);
  const auto u = std::make_shared<Arrayf32>(), previous = std::make_shared<Arrayf32>();
  // Like the baselines, it starts from fields that it may overwrite.
  const auto prepare = [=] {
    const UseEngine jit(Engine::Jit);
    eval(*u = +first_u, *previous = +first_previous);
    finish();
  };
  const auto run = [=] {
    const UseEngine jit(Engine::Jit);
    for_range(0, kSteps, [&](auto) { advance(*u, *previous, v2, damp, {Axis::X, Axis::Y, Axis::Z}); }, *u, *previous);
    eval(*u, *previous);
    finish();
  };
  return {"steep", run, [=] { return u->to_vector(); }, prepare};
}

/// Both kernels of hand/stencil.cl.
std::vector<Contender> in_opencl(const Problem& problem, const Hand& hand) {
  const Shape shape = problem.shape;
  const cl::Program program = hand.build(kSource);
  const std::array firsts{hand.buffer(problem.u), hand.buffer(problem.previous)};
  const std::array fields{hand.buffer(shape.size()), hand.buffer(shape.size())};
  const cl::Buffer v2 = hand.buffer(problem.v2), damp = hand.buffer(problem.damp);
  const auto prepare = [=, &hand] {
    for (std::size_t k = 0; k < fields.size(); ++k)
      hand.queue.enqueueCopyBuffer(firsts[k], fields[k], 0, 0, shape.size() * sizeof(float));
    hand.queue.finish();
  };
  const auto contender = [&](const char* name, const char* kernel_name, const cl::NDRange& group) {
    const auto launch = [=, &hand, kernel = cl::Kernel(program, kernel_name)]() mutable {
      kernel.setArg(2, v2);
      kernel.setArg(3, damp);
      for (std::size_t step = 0; step < kSteps; ++step) {
        kernel.setArg(0, fields[step % 2]);
        kernel.setArg(1, fields[1 - step % 2]);
        hand.queue.enqueueNDRangeKernel(kernel, cl::NullRange, {shape.width / 4, shape.height, shape.depth / 32},
                                        group);
      }
    };
    const Contender filling = hand.filling(launch, fields[0], shape.size());
    return Contender{name, filling.run, filling.result, prepare};
  };
  return {contender("hand-written with a tile", "tiled", {16, 16, 1}),
          contender("hand-written with no tile", "cached", {32, 8, 1})};
}

#ifdef STEEP_HAVE_OPENMP
/// An array with zeros around it, in the same kind of memory as Steep's. Its rows start on cache lines, and its strides
/// are not powers of two.
class Padded {
 public:
  Padded(Shape shape, const std::vector<float>& values)
      : grid{signed_extent(shape.width), signed_extent(shape.height), signed_extent(shape.depth), 0, 0} {
    grid.row = kGap + grid.nx;
    grid.plane = grid.row * (grid.ny + 2 * kHalo);
    const auto count = static_cast<std::size_t>(grid.plane * (grid.nz + 2 * kHalo));
    memory_ = detail::allocate_host(count * sizeof(float));
    std::fill_n(static_cast<float*>(memory_.get()), count, 0.F);
    write(values);
  }

  float* origin() const { return static_cast<float*>(memory_.get()) + kHalo * (grid.plane + grid.row) + kGap; }

  void write(const std::vector<float>& values) const {
    for (std::ptrdiff_t k = 0; k < grid.ny * grid.nz; ++k) std::copy_n(values.begin() + k * grid.nx, grid.nx, row(k));
  }

  std::vector<float> read() const {
    std::vector<float> values;
    for (std::ptrdiff_t k = 0; k < grid.ny * grid.nz; ++k) values.insert(values.end(), row(k), row(k) + grid.nx);
    return values;
  }

  PaddedGrid grid;

 private:
  /// The zeros beyond a face, and those between two rows.
  static constexpr std::ptrdiff_t kHalo = 4, kGap = 16;

  static std::ptrdiff_t signed_extent(std::size_t extent) { return static_cast<std::ptrdiff_t>(extent); }
  float* row(std::ptrdiff_t k) const { return origin() + k / grid.ny * grid.plane + k % grid.ny * grid.row; }

  detail::HostMemory memory_;
};

Contender in_openmp(const Problem& problem) {
  const Padded u(problem.shape, problem.u), previous(problem.shape, problem.previous);
  const Padded v2(problem.shape, problem.v2), damp(problem.shape, problem.damp);
  const auto prepare = [=, &problem] {
    u.write(problem.u);
    previous.write(problem.previous);
  };
  const auto run = [=] {
    for (int step = 0; step < kSteps; step += 2) {
      advance_with_openmp(u.grid, u.origin(), previous.origin(), v2.origin(), damp.origin());
      advance_with_openmp(u.grid, previous.origin(), u.origin(), v2.origin(), damp.origin());
    }
  };
  return {"hand-written OpenMP", run, [=] { return u.read(); }, prepare};
}
#endif

/// All sides round in the same order, so each baseline must give exactly Steep's field.
void compare(Harness& harness, const Hand& hand, const char* workload, Shape shape, bool with_opencl) {
  const Problem problem(shape);
  const Contender own = in_steep(problem);
  own.prepare();
  own.run();
  const checks::Check same_as_steep = checks::same_as(std::get<checks::Floats>(own.result()));

  std::vector contenders{own};
  if (with_opencl) std::ranges::move(in_opencl(problem, hand), std::back_inserter(contenders));
#ifdef STEEP_HAVE_OPENMP
  if (!harness.gpu) contenders.push_back(in_openmp(problem));
#endif
  harness.compare(workload, same_as_steep, contenders, kSteps);
}

}  // namespace
}  // namespace wave_stencil

void stencil(Harness& harness, Hand& hand) {
  const std::size_t side = harness.gpu ? 512 : 256;
  if (harness.wants("stencil_wave3d"))
    wave_stencil::compare(harness, hand, "stencil_wave3d", {side, side, side}, /*with_opencl=*/harness.gpu);
  // A test of the kernels for a GPU on any device. It has more than one work-group along each axis.
  if (harness.names("stencil_wave3d_small"))
    wave_stencil::compare(harness, hand, "stencil_wave3d_small", {256, 32, 64}, /*with_opencl=*/true);
}

}  // namespace bench
