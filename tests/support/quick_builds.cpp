// Shortens the tests where QUICK_POCL_BUILDS is set. For each build, PoCL parses 14,000 declarations of built-in
// functions, which is most of a small kernel's time. Here Steep's own sources get only the functions that they name,
// with all of their overloads, so calls resolve as they would otherwise. Users' sources are left alone.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr std::string_view kHeaders = "/usr/share/pocl/include";
constexpr std::string_view kOwnSource = "#pragma OPENCL FP_CONTRACT OFF\n", kShortened = "#undef _OPENCL_H_\n";

std::string header_path() { return std::string(kHeaders) + "/opencl-c.h"; }

bool is_pocl(cl_context context) {
  cl_device_id device = nullptr;
  cl_platform_id platform = nullptr;
  std::array<char, 64> name{};
  return clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr) == CL_SUCCESS &&
         clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr) == CL_SUCCESS &&
         clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr) == CL_SUCCESS &&
         std::string_view(name.data()) == "Portable Computing Language";
}

/// The function that a line declares by itself, or nothing.
std::string_view declared_in(std::string_view line) {
  if (line.find(" __ovld ") == std::string_view::npos || !line.ends_with(");")) return {};
  line = line.substr(0, line.find('('));
  return line.substr(line.rfind(' ') + 1);
}

/// The header, as runs of lines that declare the same function or none.
std::vector<std::pair<std::string, std::string>> read_header() {
  std::vector<std::pair<std::string, std::string>> runs(1);
  std::ifstream header(header_path());
  for (std::string line; std::getline(header, line);) {
    if (const std::string_view name = declared_in(line); name != runs.back().first) runs.emplace_back(name, "");
    runs.back().second.append(line) += '\n';
  }
  return runs;
}

std::string with_own_declarations(std::string_view source) {
  static const auto& runs = *new auto(read_header());
  std::string text(kShortened);
  for (const auto& [name, lines] : runs) {
    if (memmem(source.data(), source.size(), name.data(), name.size()) != nullptr) text += lines;
  }
  return text.append("#line 1\n").append(source);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker's --wrap needs these names.
extern "C" {

decltype(clCreateProgramWithSource) __real_clCreateProgramWithSource;
decltype(clBuildProgram) __real_clBuildProgram;

cl_program __wrap_clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                            const size_t* lengths, cl_int* status) {
  const std::string_view source = count == 1 && lengths != nullptr ? std::string_view(texts[0], lengths[0]) : "";
  const bool wanted = std::getenv("QUICK_POCL_BUILDS") != nullptr && source.starts_with(kOwnSource);
  if (!wanted || !is_pocl(context) || !std::ifstream(header_path()))
    return __real_clCreateProgramWithSource(context, count, texts, lengths, status);
  const std::string whole = with_own_declarations(source);
  const char* text = whole.c_str();
  return __real_clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int __wrap_clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                             void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  std::size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0'), all = options == nullptr ? "" : options;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  if (source.starts_with(kShortened)) all.append(" -D_OPENCL_H_ -I").append(kHeaders);
  return __real_clBuildProgram(program, count, devices, all.c_str(), notify, data);
}
}
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)
