// A device without atomics of 64 bits adds to a table of sums in halves.
#include "jit/source/prelude.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

TEST(SumTable, CarriesBetweenHalvesAndWordsWithoutLongAtomics) {
  // Slot 0 gets 2^62 + 2^32 - 1 from each of 250 work items, and slot 1 its negative.
  const std::string kernel = R"(
    __kernel void add(__global long* memory) {
      const int item = get_global_id(0), slot = item % 2;
      if (item >= 500) return;
      const steep_sum_table_float table = steep_table_at_float((__global uchar*)memory, 2, 2, 500);
      const long term = (1l << 62) + 0xffffffffl;
      steep_add_to_slot_float(table, slot, slot == 0 ? term : -term, slot == 0 ? 0 : -1);
    })";
  Arrayi64 memory = Arrayi64::zeros(500);
  CL("#undef cl_khr_int64_base_atomics\n" + detail::jit::with_prelude(kernel, {detail::Type::I32, true})) << memory;

  // 250 * 2^62 is 63 * 2^64 - 2^63. After the header come two low words and two high ones.
  constexpr std::int64_t kRest = 250 * 0xffffffffLL;
  const std::vector<std::int64_t> words = memory.to_vector();
  EXPECT_EQ(words[1], INT64_MIN + kRest);
  EXPECT_EQ(words[2], INT64_MAX - kRest + 1);
  EXPECT_EQ(static_cast<std::int32_t>(words[3]), 63);
  EXPECT_EQ(words[3] >> 32, -63);
}

}  // namespace
}  // namespace steep::test
