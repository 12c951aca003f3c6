// Shares Steep's device and buffers with the application's own OpenCL code.
#include <array>
#include <memory>
#include <steep/opencl.hpp>

#include "core/support/settings.hpp"
#include "lib/inline/buffers.hpp"
#include "lib/runtime/context.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/runtime/storage.hpp"
#include "lib/trace/record.hpp"

namespace steep {
namespace opencl {

cl_context context() { return detail::require_device()->context(); }
cl_device_id device() { return detail::require_device()->facts().id; }
cl_command_queue queue() { return detail::require_device()->queue(); }

void init(cl_command_queue queue, const Options& options) {
  cl_context context = nullptr;
  const detail::jit::DeviceFacts facts = detail::jit::Device::facts_of_queue(queue, &context);
  detail::set_options(options);
  detail::use_device(std::make_shared<detail::jit::Device>(facts, context, queue));
}

Borrowed::Borrowed(const detail::Value& array, detail::Value* variable, detail::Site site) : array_(array.type()) {
  const auto owner = detail::require_device();
  detail::evaluate(std::array{&array.node()}, site, detail::Destination::OwnKernel);
  detail::check_fault(array.node());
  const detail::jit::BufferPtr buffer =
      variable == nullptr ? detail::buffer_to_read(array, *owner) : detail::buffer_to_write(array, *owner);
  if (variable != nullptr) *variable = detail::written(array, buffer, {});
  if (buffer) buffer->expose();
  array_ = array;
  buffer_ = buffer ? buffer->handle() : nullptr;
  writable_ = variable != nullptr;
}

Borrowed::~Borrowed() {
  if (writable_ && buffer_ != nullptr) array_.node().storage->forget_host_copy();
}

}  // namespace opencl

detail::Value detail::adopt_buffer(cl_mem buffer, Type type, const Shape& shape) {
  const std::size_t bytes = checked(shape).size() * size_of(type);
  if (bytes == 0) return record_stored(type, shape, nullptr);
  return adopted(type, shape, require_device()->adopt(buffer, bytes));
}

}  // namespace steep
