// Calls a generator for each pattern of lanes. It makes four elements or more at a time.
#include "jit/emit/draw.hpp"

#include "jit/kernel/look_ahead.hpp"

namespace steep::detail::jit {
namespace {

/// The elements of one draw.
class RandomElements {
 public:
  RandomElements(prim::Random random, Type type, Value seed, Value number, bool gpu)
      : random_(random),
        type_(type),
        seed_(std::move(seed)),
        number_(std::move(number)),
        native_(random.fast && gpu && type == Type::F32) {}

  /// One for each element, of its size. `first` is a multiple of 4.
  Value words_from(const Value& first, int width) const {
    if (size_of(type_) == 4) return blocks(first / 4, width);
    return compose({reinterpret(blocks(first / 2, width), Type::U64),
                    reinterpret(blocks(first / 2 + width / 4, width), Type::U64)});
  }

  Value from(const Value& first, int width) const {
    const Value words = words_from(first, width);
    if (!is_real(type_)) return reinterpret(words, type_);
    const ValueType type{type_, width};
    return call_helper(native_ ? "native_normals" : "normals", type, type, {words});
  }

 private:
  /// `width` 32-bit words, four from each block.
  Value blocks(const Value& first_block, int width) const {
    const ValueType words{Type::U32, width};
    return call_helper(random_.threefry ? "threefry" : "philox", words, words, {seed_, number_, first_block});
  }

  prim::Random random_;
  Type type_;
  Value seed_, number_;
  bool native_;
};

Value pick_of_four(const Value& four, const Value& position) {
  const auto of_pair = [&](int first) {
    return choose((position & 1) == 0, lane_of(four, first), lane_of(four, first + 1));
  };
  return choose((position & 2) == 0, of_pair(0), of_pair(2));
}

// These two fill a private array in a loop, so that the generator's code stands once.

Value draw_adjacent(Code& code, const RandomElements& elements, ValueType type, const Value& first) {
  const Lanes all{type.width};
  const Value skipped = code.let(cast(first & 3, Type::I32));
  const Value drawn = code.array(code.new_name("drawn"), {type.element}, 2 * static_cast<std::size_t>(type.width));
  {
    const Value k = code.counter("k", Type::I32);
    const Scope loop(code, For{k, 0, k < choose(skipped == 0, 1, 2), k + 1});
    code.store(drawn, {k * type.width, Index::Pattern::Adjacent}, all,
               elements.from(first / 4 * 4 + k * type.width, type.width));
  }
  return code.read(load(drawn, {skipped, Index::Pattern::Adjacent}, all));
}

Value draw_scattered(Code& code, const RandomElements& elements, ValueType type, const Value& first,
                     const Value& offsets) {
  const Lanes all{type.width};
  const Index whole{0, Index::Pattern::Adjacent};
  const auto count = static_cast<std::size_t>(type.width);
  const std::string name = code.new_name("drawn");
  const Value drawn = code.array(name, {type.element}, count);
  const Value offset_of_lane = code.array(name + "_at", {offsets.type()}, count);
  code.store(offset_of_lane, whole, all, offsets);
  {
    const Value k = code.counter("k", Type::I32);
    const Scope loop(code, For{k, 0, k < type.width, k + 1, kNeverUnroll});
    const Value at = code.read(cast(first + load(offset_of_lane, k), first.type()));
    const Value four = code.read(elements.from(at / 4 * 4, 4));
    code.store(drawn, k, pick_of_four(four, at));
  }
  return code.read(load(drawn, whole, all));
}

/// A CPU draws for several passes of a loop at once. Within one pass each instruction waits for the one before, and the
/// processor does not look far enough ahead to overlap the passes by itself.
Value draw_ahead(Code& code, const For& loop, const Value& words, Type element) {
  constexpr int kPasses = 8;
  const Value& pass = loop.counter;
  const ValueType type{element, words.width()};
  const std::string name = code.new_name("ahead");
  Block* const before = code.enter(loop.body->parent);
  const Value all_words = code.array(name + "_words", words.full_type(), kPasses);
  const Value normals = is_real(element) ? code.array(name, type, kPasses) : Value{};
  const Value start = code.variable(name + "_start", pass.full_type(), loop.first - kPasses);
  code.enter(loop.body);
  {
    const Scope has_run_out(code, If{pass - start >= kPasses});
    code.assign(start, pass);
    const Value count = code.read(cast(minimum(end_of(loop) - pass, kPasses), Type::I32));
    {
      const Value k = code.counter(code.new_name("draw"), Type::I32);
      const Scope each(code, For{k, 0, k < count, k + 1, kNeverUnroll});
      code.store(all_words, k, in_pass(code, loop, words, pass + k));
    }
    if (is_real(element)) {
      const Value k = code.counter(code.new_name("draw"), Type::I32);
      const Scope pairs(code, For{k, 0, k < count, k + 2, kNeverUnroll});
      code.add(
          statement::Call{call_helper("normals_of_two", type, {}, {all_words, normals, k, minimum(k + 1, count - 1)})});
    }
  }
  Value result =
      code.read(is_real(element) ? load(normals, pass - start) : reinterpret(load(all_words, pass - start), element));
  code.enter(before);
  return result;
}

Value draw_aligned(Code& code, const RandomElements& elements, ValueType type, const Value& first) {
  const Value words = elements.words_from(first, type.width);
  const Block* const block = code.deepest({&words, 1});
  const For* const loop = code.target().gpu || words.block() != block ? nullptr : counted_loop(*block);
  if (loop != nullptr && can_look_ahead(code, *loop, words)) return draw_ahead(code, *loop, words, type.element);
  return code.let(elements.from(first, type.width));
}

}  // namespace

Value draw(Code& code, const Lanes& lanes, prim::Random random, Type element, std::span<const Value> operands,
           const Index& index) {
  const Value &seed = operands[0], &number = operands[1];
  const RandomElements elements(random, element, seed, number, code.target().gpu);
  Value first = code.let(cast(index.base, unsigned_like(index.base.type())));
  if (operands.size() > prim::Random::kFirstElement)
    first = code.apply(fn::add, {first, code.convert(operands.back(), first.type())});
  const ValueType type{element, lanes.width};
  if (index.pattern == Index::Pattern::Aligned) return draw_aligned(code, elements, type, first);
  if (index.pattern == Index::Pattern::Same)
    return code.let(pick_of_four(code.let(elements.from(first / 4 * 4, 4)), first));

  Block* const before = code.enter(code.deepest(std::array{seed, number, first, index.offsets}));
  Value result = index.is_ramp() ? draw_adjacent(code, elements, type, first)
                                 : draw_scattered(code, elements, type, first, index.offsets);
  code.enter(before);
  return result;
}

}  // namespace steep::detail::jit
