// Compares and hashes Programs, and finds where their values are last used.
#include "core/ir/program.hpp"

#include <string_view>

#include "core/support/hash.hpp"

namespace steep::detail {
namespace {

template <class T>
std::string_view bytes_of(const std::vector<T>& list) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)};
}

}  // namespace

bool Program::operator==(const Program& other) const {
  return bytes_of(code) == bytes_of(other.code) && all_operands == other.all_operands &&
         shape_axes == other.shape_axes && outputs == other.outputs && bodies == other.bodies && wide == other.wide &&
         splits_blocks == other.splits_blocks && is_excerpt == other.is_excerpt && repeats == other.repeats;
}

std::size_t ProgramHash::operator()(const Program& program) const {
  std::uint64_t hash = 0;
  for (const Program& body : program.bodies) hash ^= (*this)(body);
  for (const std::string_view bytes : {bytes_of(program.code), bytes_of(program.all_operands)})
    hash = hash_bytes(bytes.data(), bytes.size(), hash);
  return hash;
}

Trace Trace::body(Id id) const {
  Trace inner{program.body(id), bindings.bodies[program[id].body]};
  inner.bindings.table = bindings.table;
  return inner;
}

std::vector<Id> last_uses(const Program& program) {
  std::vector<Id> last(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    last[id] = id;
    for (const Id operand : program.operands(id)) last[operand] = id;
  }
  for (const Id output : program.outputs) last[output] = kNone;
  return last;
}

}  // namespace steep::detail
