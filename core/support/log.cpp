// Writes log lines whole, so that those of several threads do not mix.
#include "core/support/log.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>

#include "core/support/environment.hpp"
#include "core/support/text.hpp"

namespace steep::detail {
namespace {

constexpr std::array<std::string_view, 5> kTopics{"schedule", "transfer", "kernel", "passes", "all"};
std::atomic<unsigned> enabled{0};

/// A message holds users' names and paths, which must not pass for lines of the log. Only a source or a program has
/// several.
void write_line(std::string_view label, std::string_view message, bool is_source = false) {
  std::string line = fmt::format("steep {}: ", label);
  for (std::size_t end = 0; is_source && (end = message.find('\n')) != std::string_view::npos;) {
    std::string part(message.substr(0, end));
    std::ranges::replace_if(part, [](char c) { return c == '\t' || c == '\r'; }, ' ');
    line += printable(part) + '\n';
    message.remove_prefix(end + 1);
  }
  line += printable(message) + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

void configure_log() {
  unsigned topics = 0;
  for (const std::size_t topic : environment_choices("STEEP_LOG", kTopics)) {
    topics |= topic + 1 == kTopics.size() ? ~0U : 1U << topic;
  }
  enabled = topics;
}

bool logs(Topic topic) { return (enabled.load(std::memory_order_relaxed) >> static_cast<unsigned>(topic) & 1U) != 0; }

void write_log(Topic topic, std::string_view message) {
  write_line(kTopics[static_cast<std::size_t>(topic)], message, topic == Topic::Kernel || topic == Topic::Passes);
}

void warn(std::string_view message) { write_line("warning", message); }

}  // namespace steep::detail
