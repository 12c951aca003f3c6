// Drives tally.cl and compact.cl. Each launches a work-group for each stretch of the mask.
#include <fmt/format.h>

#include <bit>

#include "jit/library/library.hpp"

namespace steep::detail::jit {

BufferPtr Library::entry(prim::Tally, Operands operands, const Shape& result) {
  const std::size_t length = operands[0].shape.size();
  std::size_t group = target_.gpu ? group_size() : 1;
  const Kernels built = kernels_for_group("tally", Type::U32, {}, group);
  BufferPtr out = device_.allocate(result.width * sizeof(std::int64_t));
  device_.launch(built["tally"],
                 std::array<KernelArgument, 4>{out, operands[0].buffer, length, prim::Tally::stretch_of(length)},
                 {{result.width * group, 1, 1}, {group, 1, 1}});
  return out;
}

BufferPtr Library::entry(prim::Compact, Operands operands, const Shape& result) {
  using prim::Compact;
  constexpr std::array<std::string_view, 4> kIntegers{"uchar", "ushort", "uint", "long"};
  const DeviceArray &mask = operands[Compact::kMask], &tally = operands[Compact::kTally];
  const bool has_source = operands.size() > Compact::kSource;
  const std::size_t bytes = size_of(has_source ? operands[Compact::kSource].type : Type::I64);
  const std::string definitions = fmt::format("#define STORED {0}\n#define FOUR {0}4\n{1}",
                                              kIntegers[static_cast<std::size_t>(std::countr_zero(bytes))],
                                              has_source ? "" : "#define POSITIONS\n");
  std::size_t group = target_.gpu ? group_size() : 1;
  const Kernels built = kernels_for_group("compact", Type::U32, definitions, group);
  BufferPtr out = device_.allocate(result.width * bytes);
  device_.launch(built["compact"],
                 std::array<KernelArgument, 6>{out, mask.buffer, tally.buffer,
                                               has_source ? operands[Compact::kSource].buffer : nullptr,
                                               mask.shape.size(), prim::Tally::stretch_of(mask.shape.size())},
                 {{tally.shape.width * group, 1, 1}, {group, 1, 1}});
  return out;
}

}  // namespace steep::detail::jit
