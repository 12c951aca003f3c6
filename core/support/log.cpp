// Writes log lines whole, so that those of several threads do not mix.
#include "core/support/log.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>

#include "core/support/embedding.hpp"
#include "core/support/environment.hpp"
#include "core/support/interruption.hpp"
#include "core/support/text.hpp"

namespace steep::detail {
namespace {

constexpr std::array<std::string_view, 5> kTopics{"schedule", "transfer", "kernel", "passes", "all"};
/// A bit for each topic: those of STEEP_LOG, and those that go to a host language.
std::atomic<unsigned> enabled{0}, embedded{0};

bool has(const std::atomic<unsigned>& topics, Topic topic) {
  return (topics.load(std::memory_order_relaxed) >> static_cast<unsigned>(topic) & 1U) != 0;
}

/// A message holds users' names and paths, which must not pass for lines of the log. Only a source or a program has
/// several.
std::string as_text(std::string_view message, bool is_source) {
  std::string line;
  for (std::size_t end = 0; is_source && (end = message.find('\n')) != std::string_view::npos;) {
    std::string part(message.substr(0, end));
    std::ranges::replace_if(part, [](char c) { return c == '\t' || c == '\r'; }, ' ');
    line += printable(part) + '\n';
    message.remove_prefix(end + 1);
  }
  return line + printable(message);
}

void write_line(std::string_view label, std::string_view text) {
  const std::string line = fmt::format("steep {}: {}\n", label, text);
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

void embed_log(unsigned topics) { embedded = topics; }

bool logs(Topic topic) { return has(enabled, topic) || has(embedded, topic); }

void write_log(Topic topic, std::string_view message) {
  const std::string_view label = kTopics[static_cast<std::size_t>(topic)];
  const std::string text = as_text(message, topic == Topic::Kernel || topic == Topic::Passes);
  if (has(enabled, topic)) write_line(label, text);
  if (has(embedded, topic) && !in_background()) embedding.write_log(label, text);
}

void warn(std::string_view message) {
  const auto write = embedding.write_log != nullptr && !in_background() ? embedding.write_log : write_line;
  write("warning", as_text(message, false));
}

}  // namespace steep::detail
