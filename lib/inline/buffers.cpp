// Copies a buffer only when a write would be seen through another array.
#include "lib/inline/buffers.hpp"

#include "lib/language/derivatives.hpp"
#include "lib/runtime/storage.hpp"
#include "lib/trace/record.hpp"

namespace steep::detail {
namespace {

/// As its deleter, this marks a Storage whose buffer is the application's.
struct Adopted : std::default_delete<Storage> {};

}  // namespace

jit::BufferPtr buffer_to_read(const Value& array, jit::Device& device) {
  require_no_tangents(array);
  const std::shared_ptr<Storage>& storage = array.node().storage;
  return storage ? storage->on_device(device) : nullptr;
}

jit::BufferPtr buffer_to_write(const Value& array, jit::Device& device) {
  jit::BufferPtr buffer = buffer_to_read(array, device);
  const Node& node = array.node();
  const bool alone = node.owners.load(std::memory_order_acquire) == Node::kHandle && node.storage.use_count() == 1 &&
                     std::get_deleter<Adopted>(node.storage) == nullptr;
  return alone || !buffer ? buffer : device.copy(*buffer);
}

Value adopted(Type type, const Shape& shape, jit::BufferPtr buffer) {
  return record_stored(type, shape, std::shared_ptr<Storage>(new Storage(std::move(buffer)), Adopted()));
}

Value written(const Value& old, jit::BufferPtr buffer, std::span<const Value* const> computed_from) {
  return record_stored(old.type(), old.shape(), buffer ? std::make_shared<Storage>(std::move(buffer)) : nullptr,
                       computed_from);
}

}  // namespace steep::detail
