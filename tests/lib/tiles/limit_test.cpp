// Work on arrays that do not fit the device gives the bits that it gives with no limit.
#include <steep/gradient.hpp>
#include <steep/range.hpp>

#include "demos/loop_matmul.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Limited : public OnJit {
 protected:
  ~Limited() override { init(); }

  static void limit_to(std::size_t bytes) {
    Options options;
    options.memory_limit = bytes;
    init(options);
    reset_stats();
  }

  /// Data whose sums round in every order.
  static Arrayf32 host_data(Shape shape) {
    std::vector<float> values(shape.size());
    std::uint32_t state = 1;
    for (float& value : values) value = static_cast<float>((state = state * 1664525 + 1013904223) >> 8) * 1e-6F - 7;
    return make(shape, std::move(values));
  }

  template <class Compute>
  static void expect_tiled(Compute compute) {
    const std::vector<std::uint64_t> expected = bits_on(Engine::Interpreter, compute);
    limit_to(kLimit);
    EXPECT_EQ(bits_on(Engine::Jit, compute), expected);
    EXPECT_LE(stats().peak_device_bytes, kLimit);
    EXPECT_GT(stats().launches, 4U);
    EXPECT_EQ(stats().interpreted_traces, 0U);
  }

  static constexpr std::size_t kLimit = 256 << 10;
  const Arrayf32 a = host_data({301, 403});
};

Arrayf32 stencil(const Arrayf32& u, Edge edge = Edge::Wrap) {
  return shift(u, Axis::X, 1, edge) + shift(u, Axis::X, -1, edge) + shift(u, Axis::Y, 1, edge) +
         shift(u, Axis::Y, -1, edge) - 4 * u;
}

TEST_F(Limited, AGigabyteGoesThroughSixtyFourMegabytes) {
  const Arrayf32 large = host_data({16384, 16384});
  const auto same = [](const Arrayf32& x, const Arrayf32& y) {
    return all_of(x == y && signbit(x) == signbit(y)).read_scalar();
  };
  for (const auto compute : {+[](const Arrayf32& x) { return 3 * x + 1; }, +[](const Arrayf32& x) { return sum(x); },
                             +[](const Arrayf32& x) { return stencil(x); }}) {
    const Arrayf32 tiled = compute(large), whole = compute(large);
    limit_to(64 << 20);
    eval(tiled);
    // A stencil's tile of 64 rows has two more for its halo.
    EXPECT_LE(stats().bytes_uploaded, (1U << 30) / 64 * 66);
    EXPECT_GE(stats().launches, 16U);
    // The count starts from what the last round left on the device.
    reset_stats();
    eval(compute(large));
    EXPECT_LE(stats().peak_device_bytes, 64U << 20);
    limit_to(0);
    eval(whole);
    EXPECT_EQ(stats().launches, 1U);
    EXPECT_TRUE(same(tiled, whole));
  }
}

TEST_F(Limited, OneResultOfALoopCanBeInMemoryWhileAnotherIsComputed) {
  expect_tiled([&] {
    Arrayf32 first = a, second = a;
    const auto step = [&](auto) { first += 1, second *= 0.5; };
    for_range(0, 3, step, first, second);
    const Arrayf32 both = first * second;
    second = {};
    eval(first, both);
    return both;
  });
}

TEST_F(Limited, MapsKeepTheirPositionsAndDraws) {
  expect_tiled([&] {
    RNGf32 rng;
    const Arrayf32 row = a.slice(Axis::Y, 7, 8);
    return a * index_f32(1, 301, 403) + row + rng_normal_make(rng, a.shape()) - reverse(a, Axis::Y);
  });
  expect_tiled([&] { return transpose(a).slice(Axis::X, 1, 403, 2) - mean(a); });
}

TEST_F(Limited, StencilsGetTheirHalos) {
  expect_tiled([&] { return stencil(stencil(a)); });
  expect_tiled([&] { return stencil(a, Edge::Zero) + shift(a, Axis::Y, 2, Edge::Clamp); });
}

TEST_F(Limited, ReductionsKeepTheirOrder) {
  const Arrayf32 odd = host_data(128 * 1024 + 1);
  expect_tiled([&] { return variance(a) + sum(odd); });
  expect_tiled([&] { return argmax(a) * 1'000'000 + argmin(floor(odd)); });
  expect_tiled([&] { return matmul(a, a.slice(Axis::Y, 0, 1)); });
  expect_tiled([&] { return sum(reshape(a, {7, 43 * 403}), Axis::Y); });
}

TEST_F(Limited, ProductsAndLoopNestsRunInSquares) {
  const Arrayi32 left = jumbled_array<int>({150, 301}), right = jumbled_array<int>({290, 150});
  expect_tiled([&] { return matmul(left, right); });
  expect_tiled([&] { return matmul(transpose(right), transpose(left)); });
  expect_tiled([&] { return matmul(cast<float>(left), cast<float>(right)); });
  expect_tiled([&] { return demo::loop_product(left, right); });
  expect_tiled([&] {
    RNGf32 rng;
    Arrayf32 x = a;
    for_range(0, 3, [&](auto) { x = x * 0.5F + rng_uniform_make(rng, a.shape()); }, x);
    return x;
  });
}

TEST_F(Limited, APassOfALoopUploadsOnlyTheRowsThatItsCounterNames) {
  const auto smoothed = [&] {
    Arrayf32 level = zeros_f32(301);
    const auto step = [&](auto k) { level = mean(level) + a(Range{}, 3 * k + 2); };
    for_range(0, 20, step, level);
    return level;
  };
  expect_tiled(smoothed);
  EXPECT_LE(stats().bytes_uploaded, 20 * 4 * 301 * sizeof(float));
}

TEST_F(Limited, AGradientStreamsDataThatPassesTheLimit) {
  const Arrayf32 x = host_data(200'000), y = sign(reverse(x, Axis::X));
  const auto loss = [&](const Arrayf32& w) { return mean(log1p(exp(-y * (w[0] + w[1] * x)))); };
  expect_tiled([&] { return gradient(loss, make({0.1F, 0.2F})).by[0]; });
  EXPECT_LT(stats().launches, 500U);
}

TEST_F(Limited, AGradientKeepsItsTapeOnTheHostIfItsStatePassesTheLimit) {
  const auto energy = [&](const Arrayf32& rate) {
    Arrayf32 u = a;
    for_range(0, 6, [&](auto) { u += rate * sin(stencil(u)); }, u);
    return mean(u * u);
  };
  expect_tiled([&] { return gradient(energy, Arrayf32(0.1F)).by[0]; });
  EXPECT_THAT(explain(gradient(energy, Arrayf32(0.1F)).by[0]), testing::HasSubstr("taped whole"));
}

TEST_F(Limited, BlocksOfPathsReadTheirShareOfHostData) {
  // The data fits, but leaves no room for even the sums of the 64 blocks. The last block is short.
  const Arrayf32 x = host_data(kLimit / sizeof(float) - 16);
  const auto loss = [&](const Arrayf32& w) { return mean(sin(exp(w * x))); };
  expect_tiled([&] { return gradient(loss, Arrayf32(0.1F)).by[0]; });
  EXPECT_THAT(explain(gradient(loss, Arrayf32(0.1F)).by[0]), testing::HasSubstr("paths run in blocks"));
}

TEST_F(Limited, WhatCannotBeTiledIsInterpretedOrRefused) {
  const Arrayf32 vector = host_data(200'000), sorted = sort(vector);
  limit_to(kLimit);
  expect_error<OutOfMemory>([&] { eval(sorted); }, "sort of 200000 needs 1600000 bytes or more and cannot be cut");
  const UseEngine automatic(Engine::Auto);
  EXPECT_TRUE(std::ranges::is_sorted(sorted.to_vector()));
}

TEST_F(Limited, IdleArraysMakeRoomOldestFirst) {
  limit_to(kLimit);
  std::vector<Arrayi32> held;
  for (int k = 0; k < 8; ++k) eval(held.emplace_back(index_i32(0, 16'000) + k));
  EXPECT_EQ(stats().downloads, 4U);
  EXPECT_LE(stats().peak_device_bytes, kLimit);
  EXPECT_EQ(max(held[7]).read_scalar(), 16'006);
  EXPECT_EQ(stats().uploads, 0U);
  for (std::size_t k = 0; k < held.size(); ++k) EXPECT_EQ(held[k].to_vector()[5], 5 + k);
}

}  // namespace
}  // namespace steep::test
