// Names the error codes that a user may meet.
#include "jit/device/opencl.hpp"

#include <fmt/format.h>

#include <steep/error.hpp>

namespace steep::detail::jit {
namespace {

std::string_view status_name(cl_int status) {
#define STEEP_STATUS(code) \
  case code:               \
    return #code
  switch (status) {
    STEEP_STATUS(CL_DEVICE_NOT_AVAILABLE);
    STEEP_STATUS(CL_COMPILER_NOT_AVAILABLE);
    STEEP_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    STEEP_STATUS(CL_OUT_OF_RESOURCES);
    STEEP_STATUS(CL_OUT_OF_HOST_MEMORY);
    STEEP_STATUS(CL_INVALID_VALUE);
    STEEP_STATUS(CL_INVALID_CONTEXT);
    STEEP_STATUS(CL_INVALID_COMMAND_QUEUE);
    STEEP_STATUS(CL_INVALID_MEM_OBJECT);
    STEEP_STATUS(CL_INVALID_ARG_SIZE);
    STEEP_STATUS(CL_INVALID_KERNEL_ARGS);
    STEEP_STATUS(CL_INVALID_WORK_GROUP_SIZE);
    STEEP_STATUS(CL_INVALID_GLOBAL_WORK_SIZE);
    STEEP_STATUS(CL_INVALID_BUFFER_SIZE);
    default:
      return "an OpenCL error";
  }
#undef STEEP_STATUS
}

}  // namespace

bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

void throw_status(cl_int status, std::string_view action) {
  const std::string message = fmt::format("{} failed with {} ({})", action, status_name(status), status);
  if (is_out_of_memory(status)) throw OutOfMemory(message);
  throw DeviceError(message);
}

}  // namespace steep::detail::jit
