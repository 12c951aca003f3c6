// Lines on standard error: the topics that STEEP_LOG asks for, and warnings.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace steep::detail {

enum class Topic { Schedule, Transfer, Kernel, Passes };

/// Reads STEEP_LOG. Throws ArgumentError for an unknown topic.
void configure_log();
/// Takes a bit for each topic that is to go to `Embedding::write_log`.
void embed_log(unsigned topics);
bool logs(Topic);
void write_log(Topic, std::string_view message);
void warn(std::string_view message);

template <class... Args>
void log(Topic topic, fmt::format_string<Args...> format, Args&&... args) {
  if (logs(topic)) write_log(topic, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace steep::detail
