// Shares Steep's device and buffers with the application's own OpenCL code.
#include <array>
#include <memory>
#include <steep/opencl.hpp>

#include "inline/buffers.hpp"
#include "runtime/context.hpp"
#include "runtime/evaluate.hpp"
#include "runtime/storage.hpp"
#include "support/settings.hpp"
#include "trace/record.hpp"

namespace steep {
namespace opencl {

cl_context context() { return detail::require_jit()->device().context(); }
cl_device_id device() { return detail::require_jit()->device().facts().id; }
cl_command_queue queue() { return detail::require_jit()->device().queue(); }

void init(cl_command_queue queue, const Options& options) {
  cl_context context = nullptr;
  const detail::jit::DeviceFacts facts = detail::jit::Device::facts_of_queue(queue, &context);
  detail::set_options(options);
  detail::use_device(std::make_shared<detail::jit::Device>(facts, context, queue));
}

Borrowed::Borrowed(const detail::Value& array, detail::Value* variable, detail::Site site) : array_(array.type()) {
  const detail::JitPtr engine = detail::require_jit();
  detail::evaluate(std::array{&array.node()}, site, detail::Destination::OwnKernel);
  detail::check_fault(array.node());
  const detail::jit::BufferPtr buffer = variable == nullptr ? detail::buffer_to_read(array, engine->device())
                                                            : detail::buffer_to_write(array, engine->device());
  if (variable != nullptr) *variable = detail::written(array, buffer, {});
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
  return adopted(type, shape, require_jit()->device().adopt(buffer, bytes));
}

}  // namespace steep
