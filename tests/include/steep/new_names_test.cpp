// Uses each public name that is newer than the last release, so that none can change its signature unnoticed.
#include <gmock/gmock.h>

#include <steep/all.hpp>
#include <type_traits>

// Outside Steep's namespace, as a user's program is.
namespace {

TEST(NewNames, Gradient) {
  using namespace steep;
  using testing::ElementsAre;
  const Arrayf32 x = make({1.0F, 2.0F});
  const auto scaled = [](const Arrayf32& a, const Arrayf32& factor) { return a * factor; };
  const Derivatives<float> whole = gradient([&](auto a, auto factor) { return sum(scaled(a, factor)); }, x, 3);
  const Derivatives<float> back = vjp(scaled, x, x, 3);
  const Derivatives<float> forth = jvp([&](auto a) { return scaled(a, stop_gradient(a)); }, x, x);
  static_assert(std::is_same_v<decltype(stop_gradient(Mask())), Mask>);
  EXPECT_THAT(whole.by[0].to_vector(), ElementsAre(3, 3));
  EXPECT_THAT(back.by[1].to_vector(), ElementsAre(5));
  EXPECT_THAT(forth.by[0].to_vector(), ElementsAre(1, 4));
}

}  // namespace
