// Threads do not wait for each other's builds, and record without locks.
#include <dlfcn.h>
#include <pthread.h>

#include <chrono>
#include <future>
#include <steep/opencl.hpp>
#include <utility>

#include "tests/support/engines.hpp"

namespace {

thread_local int locks_taken = 0;
/// Runs once, in this thread's next build.
thread_local std::function<void()> before_build;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage): the linker chooses these names.
extern "C" int __real_pthread_mutex_lock(pthread_mutex_t*);
extern "C" int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++locks_taken;
  return __real_pthread_mutex_lock(mutex);
}
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage)

/// Stands before the OpenCL loader's.
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  if (before_build) std::exchange(before_build, nullptr)();
  const auto build = reinterpret_cast<decltype(&clBuildProgram)>(dlsym(RTLD_NEXT, "clBuildProgram"));
  return build(program, count, devices, options, notify, data);
}

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

using testing::ElementsAre;

/// Holds `building` inside its build until another thread has finished `other`.
void expect_to_pass_a_build(const std::function<void()>& building, const std::function<void()>& other) {
  std::future<void> passing;
  before_build = [&] {
    passing = std::async(std::launch::async, other);
    // The limit only turns a deadlock into a failure.
    EXPECT_EQ(passing.wait_for(std::chrono::minutes(2)), std::future_status::ready);
  };
  building();
  before_build = nullptr;
  ASSERT_TRUE(passing.valid()) << "nothing was built";
  passing.get();
}

TEST(ABuild, DoesNotStallTheCachedWorkOfAnotherThread) {
  shutdown();
  const Arrayi32 shared = make({1, 2});
  const auto cached = [&] {
    const UseEngine jit(Engine::Jit);
    Arrayi32 a = shared * 3;
    CL("__kernel void negate(__global int* a) { a[get_global_id(0)] *= -1; }") << a;
    EXPECT_THAT(a.to_vector(), ElementsAre(-3, -6));
    finish();
    const UseEngine interpreter(Engine::Interpreter);
    EXPECT_EQ(sum(shared).read_scalar(), 3);
  };
  cached();
  reset_stats();
  const UseEngine jit(Engine::Jit);
  expect_to_pass_a_build([&] { EXPECT_THAT((shared ^ 1).to_vector(), ElementsAre(0, 3)); }, cached);
  const auto inline_kernel = [&] {
    Arrayi32 a = shared;
    CL("__kernel void clear(__global int* a) { a[get_global_id(0)] = 0; }") << a;
    EXPECT_THAT(a.to_vector(), ElementsAre(0, 0));
  };
  expect_to_pass_a_build(inline_kernel, cached);
  EXPECT_EQ(stats().kernels_built, 2U);
}

class Recording : public testing::Test {
 protected:
  void SetUp() override {
#ifdef STEEP_IS_SHARED
    GTEST_SKIP() << "the locks of a shared library cannot be counted";
#endif
    ASSERT_GT(locks_in([&] { eval(x + 1); }), 0) << "the locks are not being counted";
  }

  /// A first call may set things up, so this counts in the second.
  static int locks_in(const std::function<void()>& record) {
    record();
    locks_taken = 0;
    record();
    return locks_taken;
  }

  const Arrayf32 x = make({2, 2}, {1.0F, 2.0F, 3.0F, 4.0F});
};

TEST_F(Recording, ArithmeticViewsReductionsAndDrawsTakesNoLock) {
  const auto record = [&] {
    RNGf32 rng;
    Arrayf32 y = make({1.0F, 2.0F});
    for (int k = 0; k < 1000; ++k) y = exp(y) * x + rng_normal_make(rng, 2);
    y = sort(cond(y > 0, transpose(y), shift(y, Axis::X, 1))) / sum(y) + matmul(x, x) + quantile(y, 0.5);
  };
  EXPECT_EQ(locks_in(record), 0);
}

TEST_F(Recording, LoopsAndDerivativesTakesNoLock) {
  const auto record = [&] {
    Arrayf32 y = x;
    const auto halve = [&](auto...) { y /= 2; };
    for_range(0, 10, halve, y);
    while_loop([&] { return y > 1; }, halve, y);
    derivatives([&](auto t) { return sum(t * y); }, Arrayf32(1));
  };
  EXPECT_EQ(locks_in(record), 0);
}

TEST_F(Recording, IndexingAndTransposedProductsTakesNoLock) {
  Arrayf32 y = zeros_f32(4);
  EXPECT_EQ(locks_in([&] { return x[index_i32(0, 4)]; }), 0);
  EXPECT_EQ(locks_in([&] { parallel_for(4, [&](auto i) { y[i] = x[3 - i]; }); }), 0);
  EXPECT_EQ(locks_in([&] { return Sobol().uniform<float>(1, 4); }), 0);
  EXPECT_EQ(locks_in([&] { return matmul(transpose(x), x); }), 0);
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
