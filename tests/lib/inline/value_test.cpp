// Arrays stay values when an inline kernel writes to one.
#include <steep/opencl.hpp>
#include <utility>

#include "kernels.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

class Written : public OnJit {
 protected:
  Arrayf32 a = make({1.0f, 2.0f, 3.0f});
  const Floats original{1, 2, 3}, doubled{2, 4, 6};
};

constexpr const char* kSource = R"(
__kernel void reversed(__global float* to, __global const float* from) {
  for (int i = 0; i < 3; ++i) to[i] = from[2 - i];
}
__kernel void careless(__global float* to, __global float* from) { to[get_global_id(0)] = 2 * from[get_global_id(0)]; }
__kernel void both(__global float* a, __global float* b) {
  a[get_global_id(0)] += 10;
  b[get_global_id(0)] += 100;
})";

cl_mem buffer_of(const Arrayf32& array) { return opencl::borrow(array).get(); }

TEST_F(Written, LeavesEarlierCopiesAlone) {
  const Arrayf32 on_host = a;
  CL(kScale) << a << 2;
  const Arrayf32 on_device = a;
  CL(kScale) << a << 2;
  EXPECT_EQ(on_host.to_vector(), original);
  EXPECT_EQ(on_device.to_vector(), doubled);
  EXPECT_EQ(a.to_vector(), (Floats{4, 8, 12}));
}

TEST_F(Written, LeavesPendingExpressionsAndViewsAlone) {
  const Arrayf32 pending = a + 1, view = reshape(a, {1, 3});
  CL(kScale) << a << 2;
  EXPECT_EQ(a.to_vector(), doubled);
  EXPECT_EQ(pending.to_vector(), (Floats{2, 3, 4}));
  EXPECT_EQ(view.to_vector(), original);
}

TEST_F(Written, LeavesTheArrayThatItWasAViewOfAlone) {
  Arrayf32 column = reshape(a, {1, 3}), whole = a.slice(Axis::X, 0, 3), converted = cast<float>(a);
  for (Arrayf32* view : {&column, &whole, &converted}) {
    CL(kScale) << *view << 2;
    EXPECT_EQ(view->to_vector(), doubled);
  }
  EXPECT_EQ(a.to_vector(), original);
}

TEST_F(Written, LeavesAnEqualExpressionAlone) {
  Arrayf32 first = a + 1, second = a + 1;
  CL(kSource, KernelName("both"), first, second);
  EXPECT_EQ(first.to_vector(), (Floats{12, 13, 14}));
  EXPECT_EQ(second.to_vector(), (Floats{102, 103, 104}));
}

TEST_F(Written, TwoCopiesOfOneArrayEachGetTheirOwnValue) {
  Arrayf32 b = a;
  CL(kSource, KernelName("both"), a, b);
  EXPECT_EQ(a.to_vector(), (Floats{11, 12, 13}));
  EXPECT_EQ(b.to_vector(), (Floats{101, 102, 103}));
}

TEST_F(Written, OneVariableForTwoWritableParametersGetsBothWrites) {
  CL(kSource, KernelName("both"), a, a);
  EXPECT_EQ(a.to_vector(), (Floats{111, 112, 113}));
}

TEST_F(Written, IsStillReadWithItsOldValueThroughAConstParameter) {
  CL(kSource, KernelName("reversed"), a, a, GlobalWork(1));
  EXPECT_EQ(a.to_vector(), (Floats{3, 2, 1}));
}

TEST_F(Written, CanThenBeReplacedByItsOwnReverseOrProduct) {
  CL(kScale) << a << 2;
  a = reverse(a);
  CL(kScale) << a << 1;
  a = matmul(make<float>({3, 3}, {0, 1, 0, 0, 0, 1, 1, 1, 1}), a);
  EXPECT_EQ(a.to_vector(), (Floats{4, 2, 12}));
}

TEST_F(Written, IsNotCopiedWhenNothingElseHoldsIt) {
  cl_mem before = buffer_of(a);
  CL(kScale) << a << 2;
  EXPECT_EQ(buffer_of(a), before);
  CL call(kScale, a, 1);
  call.run();
  EXPECT_EQ(buffer_of(a), before);

  const Arrayf32 copy = a;
  CL(kScale) << a << 2;
  EXPECT_NE(buffer_of(a), before);
  EXPECT_EQ(buffer_of(copy), before);
}

TEST_F(Written, IsNotSeenStaleAfterAnEarlierRead) {
  for (const float factor : {2.0F, 4.0F, 8.0F, 16.0F}) {
    CL(kScale) << a << 2;
    EXPECT_EQ(a.to_vector(), (Floats{factor, 2 * factor, 3 * factor}));
  }
}

TEST_F(Written, LeavesTheHostDataAlone) {
  const Floats data = original;
  a = make1(data.size(), data.data());
  CL(kScale) << a << 2;
  EXPECT_EQ(a.to_vector(), doubled);
  EXPECT_EQ(data, original);
}

TEST_F(Written, MustNotBeConstOrTemporary) {
  const std::string advice = "Declare the parameter const, or pass ReadOnly(a)";
  expect_error<ArgumentError>([&] { CL(kScale) << std::as_const(a) << 2; }, advice);
  expect_error<ArgumentError>([&] { CL(kScale) << a + 1 << 2; }, advice);
  expect_error<ArgumentError>([&] { CL(kScale, a.slice(Axis::X, 0, 2), 2); }, "'__global float* a' is writable");
  EXPECT_EQ(a.to_vector(), original);
}

TEST_F(Written, IsNotAssumedOfAReadOnlyArray) {
  Arrayf32 out = make(Floats(3));
  cl_mem before = buffer_of(a);
  CL(kSource, KernelName("careless"), out, ReadOnly(a));
  EXPECT_EQ(buffer_of(a), before);
  EXPECT_EQ(a.to_vector(), original);
  EXPECT_EQ(stats().downloads, 0);
  EXPECT_EQ(out.to_vector(), doubled);
}

TEST_F(Written, InheritsAnIndexErrorOfItsInputs) {
  Arrayf32 out = make(Floats(3));
  CL(kCopy) << out << gather(a, make({0, 1, 7}));
  expect_error<IndexError>([&] { out.to_vector(); }, "the index 7");
  EXPECT_EQ(a.to_vector(), original);
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
