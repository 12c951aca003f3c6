// A buffer's count of owners says whether anything still needs it. That is all that writing in place relies on.
#include "jit/engine/workspace.hpp"

#include <algorithm>

namespace steep::detail::jit {

BufferPtr Workspace::allocate(std::size_t bytes) {
  // The newest is the likeliest to be in a cache.
  for (auto spare = spares_.end(); spare != spares_.begin();) {
    if ((--spare)->buffer->bytes() != bytes) continue;
    BufferPtr buffer = std::move(spare->buffer);
    spares_.erase(spare);
    return buffer;
  }
  // Sizes that change from pass to pass must not pile up, so a new buffer takes the place of some spare ones.
  for (std::size_t freed = 0; freed < bytes && !spares_.empty(); spares_.erase(spares_.begin()))
    freed += spares_.front().buffer->bytes();
  return runner.device().allocate(bytes);
}

BufferPtr Workspace::filled(const std::vector<std::uint64_t>& words) {
  BufferPtr buffer = runner.device().allocate(words.size() * sizeof(std::uint64_t));
  runner.device().write(*buffer, words.data());
  return buffer;
}

const BufferPtr& Workspace::table_of(const Bindings& bindings) {
  if (!table_) table_ = filled(*bindings.table);
  return table_;
}

void Workspace::release(BufferPtr& buffer) {
  if (loops_ > 0 && buffer.use_count() == 1 && buffer->is_private()) spares_.push_back({std::move(buffer), false});
  buffer.reset();
}

void Workspace::end_pass() {
  std::erase_if(spares_, [](const Spare& spare) { return spare.is_stale; });
  for (Spare& spare : spares_) spare.is_stale = true;
}

void Workspace::end_loop() {
  if (--loops_ == 0) spares_.clear();
}

bool Workspace::claim(const BufferPtr& buffer) {
  if (!buffer->is_private()) return false;
  if (buffer.use_count() == 1) return true;
  const auto loan = std::ranges::find(loans_, buffer.get(), &Loan::buffer);
  if (loan == loans_.end() || buffer.use_count() != 1 + loan->owners) return false;
  return has_overwritten_input_ = true;
}

void Workspace::flush_rider() {
  if (rider.carrier == nullptr) return;
  submit(rider.alone);
  forget_rider();
}

void Workspace::forget_rider() {
  rider.carrier = nullptr;
  for (std::vector<BufferPtr>* buffers : {&rider.reads, &rider.writes}) {
    for (BufferPtr& buffer : *buffers) release(buffer);
    buffers->clear();
  }
}

}  // namespace steep::detail::jit
