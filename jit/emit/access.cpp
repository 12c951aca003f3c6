// Spells loads, stores and draws for each pattern of lanes.
#include "jit/emit/access.hpp"

#include <fmt/format.h>

#include <steep/random.hpp>

#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

/// Which of the prelude's accesses serves a ramp. A CPU gains from prefetching, and nothing from alignment.
std::string_view ramp_suffix(const Code& code, const Index& index, bool streams = false) {
  if (code.target().gpu) return index.pattern == Index::Pattern::Aligned ? "_aligned" : "";
  return streams ? "_ahead" : "";
}

/// A CPU's gathers are slow, so they first test for lanes that one load can serve.
std::string_view gather_suffix(const Code& code, const Index& index) {
  if (code.target().gpu) return "";
  return index.pattern == Index::Pattern::Nearby ? "_nearby" : "_scattered";
}

/// Spells `width` elements of a draw, from a position that is a multiple of 4.
class DrawText {
 public:
  DrawText(const Operation& op, const Term& seed, const Term& number, bool gpu)
      : op_(op),
        stream_(fmt::format("{}, {}", seed.text, number.text)),
        native_(op.fast && gpu && op.type == Type::F32) {}

  std::string operator()(std::string_view first, int width) const {
    const auto blocks = [&](const std::string& block) {
      return fmt::format("steep_{}_uint{}({}, {})", op_.detail == RNG_PHILOX ? "philox" : "threefry", width, stream_,
                         block);
    };
    const std::string position = fmt::format("({})", first);
    const std::string words =
        size_of(op_.type) == 4
            ? blocks(position + " / 4")
            : fmt::format("(ulong{0})(as_ulong{1}({2}), as_ulong{1}({3}))", width, width / 2, blocks(position + " / 2"),
                          blocks(fmt::format("{} / 2 + {}", position, width / 4)));
    const std::string type = cl_type(op_.type, width);
    if (!is_real(op_.type)) return fmt::format("as_{}({})", type, words);
    return fmt::format("steep_{}normals_{}({})", native_ ? "native_" : "", type, words);
  }

 private:
  Operation op_;
  std::string stream_;
  bool native_;
};

std::string pick_of_four(std::string_view four, std::string_view position) {
  return fmt::format("({1} & 2) == 0 ? (({1} & 1) == 0 ? {0}.x : {0}.y) : (({1} & 1) == 0 ? {0}.z : {0}.w)", four,
                     position);
}

}  // namespace

std::string load_text(const Code& code, const Lanes& lanes, Type type, std::string_view array, const Index& index,
                      bool streams) {
  if (index.pattern == Index::Pattern::Same) return fmt::format("{}[{}]", array, index.base.text);
  const std::string memory = memory_type(type, lanes.width);
  if (index.is_ramp()) {
    return fmt::format("steep_load{}_{}({} + {}, {})", ramp_suffix(code, index, streams), memory, array,
                       index.base.text, lanes.count().text);
  }
  return fmt::format("steep_gather{}_{}({}, {}, {})", gather_suffix(code, index), memory, array, index.base.text,
                     index.offsets.text);
}

Term load(Code& code, const Lanes& lanes, Type type, std::string_view array, const Index& index, bool streams) {
  const int width = index.pattern == Index::Pattern::Same ? 1 : lanes.width;
  std::string text = load_text(code, lanes, type, array, index, streams);
  if (type == Type::Bool)
    text = width == 1 ? fmt::format("-({} != 0)", text) : fmt::format("convert_int{}({}) != 0", width, text);
  return code.let(type, width, text, {index.base, index.offsets, index.is_ramp() ? lanes.live : Term{}});
}

void store(Code& code, const Lanes& lanes, const Term& value, std::string_view array, const Index& index) {
  const std::string memory = memory_type(value.type, lanes.width);
  std::string text = value.widened(lanes.width);
  if (value.type == Type::Bool) text = fmt::format("convert_{}({} & 1)", memory, text);
  code.line(lanes.width == 1 ? fmt::format("{}[{}] = {};", array, index.base.text, text)
                             : fmt::format("steep_store{}_{}({} + {}, {}, {});", ramp_suffix(code, index), memory,
                                           array, index.base.text, lanes.count().text, text));
}

Term draw(Code& code, const Lanes& lanes, const Operation& random, std::span<const Term> operands, const Index& index) {
  const Term &seed = operands[0], &number = operands[1];
  const DrawText elements(random, seed, number, code.target().gpu);
  Term first = code.let(unsigned_like(index.base.type), 1, index.base.text, {index.base});
  if (operands.size() > 2) first = code.apply("add", {first, code.convert(operands[2], first.type)});
  const Type type = random.type;
  const int width = lanes.width;
  if (index.pattern == Index::Pattern::Aligned)
    return code.let(type, width, elements(first.text, width), {seed, number, first});
  if (index.pattern == Index::Pattern::Same) {
    const Term four = code.let(type, 4, elements(first.text + " / 4 * 4", 4), {seed, number, first});
    return code.let(type, 1, pick_of_four(four.text, first.text), {four});
  }

  // Both remaining forms fill a private array in a loop, so that the generator's code stands once.
  const std::string lane = code.new_name("drawn");
  const Term skipped = code.let(Type::I32, 1, fmt::format("(int)({} & 3)", first.text), {first});
  Block* const before = code.current();
  code.enter(code.deepest(std::array{seed, number, first, index.offsets}));
  code.line(fmt::format("{} {}[{}];", cl_type(type), lane, index.is_ramp() ? 2 * width : width));
  if (index.is_ramp()) {
    const Scope loop(code, fmt::format("for (int k = 0; k < ({} == 0 ? 1 : 2); ++k)", skipped.text));
    code.line(fmt::format("vstore{}({}, k, {});", width,
                          elements(fmt::format("{} / 4 * 4 + k * {}", first.text, width), width), lane));
  } else {
    code.line(fmt::format("{} {}_at[{}];", cl_type(index.offsets.type), lane, width));
    code.line(fmt::format("vstore{}({}, 0, {}_at);", width, index.offsets.text, lane));
    const Scope loop(code, fmt::format("_Pragma(\"nounroll\") for (int k = 0; k < {}; ++k)", width));
    const Term at = code.read(first.type, 1, fmt::format("{} + {}_at[k]", first.text, lane));
    const Term four = code.read(type, 4, elements(at.text + " / 4 * 4", 4));
    code.line(fmt::format("{}[k] = {};", lane, pick_of_four(four.text, at.text)));
  }
  Term result =
      code.read(type, width, fmt::format("vload{}(0, {} + {})", width, lane, index.is_ramp() ? skipped.text : "0"));
  code.enter(before);
  return result;
}

}  // namespace steep::detail::jit
