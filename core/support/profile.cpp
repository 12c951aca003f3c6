// Collects events, and writes them as JSON and as a table.
#include "core/support/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <steep/error.hpp>
#include <tuple>
#include <vector>

#include "core/support/environment.hpp"
#include "core/support/locks.hpp"
#include "core/support/log.hpp"
#include "core/support/settings.hpp"
#include "core/support/text.hpp"

namespace steep::detail::profile {
namespace {

// The summary counts every event, but the timeline must not fill the memory.
constexpr std::size_t kMostEvents = 1'000'000;
constexpr std::size_t kSummaryRows = 20;

struct Total {
  std::size_t count = 0, bytes = 0;
  std::int64_t duration = 0;
};

struct Timeline {
  std::filesystem::path path;
  std::vector<Event> events;
  std::map<std::tuple<Category, std::string, std::string>, Total> totals;
};

/// Never destroyed, because it is written at exit.
Timeline& timeline() {
  static auto& instance = *new Timeline;
  return instance;
}

thread_local const char* site_file = nullptr;
thread_local int site_line = 0;
thread_local std::int64_t recording_since = -1;
thread_local RecordingClock* recording_clock = nullptr;

std::int64_t now() {
  static const auto origin = std::chrono::steady_clock::now();
  return (std::chrono::steady_clock::now() - origin) / std::chrono::nanoseconds{1};
}

std::string_view name_of(Category category) {
  return std::array{"record", "evaluate", "build", "transfer", "kernel"}[static_cast<std::size_t>(category)];
}

using Json = nlohmann::ordered_json;

/// One line of printable ASCII. A byte that is not UTF-8 becomes U+FFFD.
std::string one_line(const Json& value) {
  return value.dump(/*indent=*/-1, /*indent_char=*/' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

double scaled(std::int64_t nanoseconds, double unit) { return static_cast<double>(nanoseconds) / unit; }

/// A "complete event" of the Trace Event Format, whose times are in microseconds.
Json trace_event(const Event& event) {
  return {{"name", event.site.empty() ? event.name : fmt::format("{} ({})", event.name, event.site)},
          {"cat", name_of(event.category)},
          {"ph", "X"},
          {"pid", 1},
          {"tid", event.track},
          {"ts", scaled(event.start, 1e3)},
          {"dur", scaled(event.duration, 1e3)},
          {"args", {{"site", event.site}, {"bytes", event.bytes}}}};
}

/// Writes one event at a time, because a tree of them all would take many times their memory.
void write_events(const Timeline& all) {
  const Json device_track{{"name", "thread_name"}, {"ph", "M"}, {"pid", 1}, {"tid", 0}, {"args", {{"name", "device"}}}};
  std::ofstream file(all.path);
  file << R"({"traceEvents":[)" << one_line(device_track);
  for (const Event& event : all.events) file << ",\n" << one_line(trace_event(event));
  if (!(file << "]}\n" << std::flush)) warn(fmt::format("cannot write the profile {}", all.path.string()));
}

void print_summary(const Timeline& all) {
  std::vector<const decltype(all.totals)::value_type*> longest;
  longest.reserve(all.totals.size());
  for (const auto& row : all.totals) longest.push_back(&row);
  std::ranges::stable_sort(longest, std::greater(), [](const auto* row) { return row->second.duration; });
  std::string text = fmt::format("steep profile: {}\n{:>12} {:>8} {:>14}  {:<9} {:<24} {}\n",
                                 printable(all.path.string()), "ms", "count", "bytes", "kind", "what", "forced by");
  for (std::size_t k = 0; k < std::min(longest.size(), kSummaryRows); ++k) {
    const auto& [key, total] = *longest[k];
    const auto& [category, name, site] = key;
    text += fmt::format("{:>12.3f} {:>8} {:>14}  {:<9} {:<24} {}\n", scaled(total.duration, 1e6), total.count,
                        total.bytes, name_of(category), printable(name), printable(site));
  }
  if (longest.size() > kSummaryRows) text += fmt::format("and {} shorter rows\n", longest.size() - kSummaryRows);
  if (all.events.size() == kMostEvents) text += fmt::format("the file holds the first {} events\n", kMostEvents);
  std::fputs(text.c_str(), stderr);
}

}  // namespace

void configure() {
  const auto path = environment_text("STEEP_PROFILE");
  if (path && !std::ofstream(*path, std::ios::app)) {
    throw FileError(fmt::format("STEEP_PROFILE: cannot write {}: {}", printable(*path), std::strerror(errno)));
  }
  const std::lock_guard lock(mutex_of(Shared::Profile));
  // The program may change its working folder before it ends.
  std::error_code ignored;
  if (path) timeline().path = std::filesystem::absolute(*path, ignored);
  active = path.has_value();
}

void report() {
  if (!enabled()) return;
  const std::lock_guard lock(mutex_of(Shared::Profile));
  write_events(timeline());
  print_summary(timeline());
}

Event begin(Category category, std::string_view name, std::size_t bytes) {
  static std::atomic<int> threads{0};
  thread_local const int track = ++threads;
  std::string site = site_file == nullptr ? ""
                     : site_line == 0     ? site_file
                                          : fmt::format("{}:{}", site_file, site_line);
  return {category, std::string(name), std::move(site), bytes, now(), 0, track};
}

void add(Event event) {
  Timeline& all = timeline();
  const std::lock_guard lock(mutex_of(Shared::Profile));
  Total& total = all.totals[{event.category, event.name, event.site}];
  total = {total.count + 1, total.bytes + event.bytes, total.duration + event.duration};
  if (all.events.size() < kMostEvents) all.events.push_back(std::move(event));
}

void note_recording() {
  if (recording_since < 0 && site_file == nullptr) recording_since = now();
}

Site Blame::current() { return Site(site_file, site_line); }

Blame::Blame(Site site) {
  // A read may be the program's first need of the environment.
  ensure_options();
  if (recording_clock != nullptr) recording_clock->pause();
  outermost_ = enabled() && site_file == nullptr;
  if (!outermost_) return;
  site_file = site.file;
  site_line = site.line;
  if (recording_since < 0) return;
  Event recording = begin(Category::Record, "record");
  recording.duration = recording.start - recording_since;
  recording.start = std::exchange(recording_since, -1);
  add(std::move(recording));
}

Blame::~Blame() {
  if (outermost_) site_file = nullptr;
  if (recording_clock != nullptr) recording_clock->resume();
}

RecordingClock::RecordingClock(std::function<void()> settle) : settle_(std::move(settle)), since_(now()) {
  recording_clock = this;
}

RecordingClock::~RecordingClock() { recording_clock = nullptr; }

std::int64_t RecordingClock::nanoseconds() const { return elapsed_ + now() - since_; }

void RecordingClock::pause() {
  if (pauses_ == 0) elapsed_ = nanoseconds();
  ++pauses_;
}

void RecordingClock::resume() {
  if (pauses_ == 1) settle_();
  --pauses_;
  since_ = now();
}

Span::~Span() {
  if (!timed_) return;
  event_.duration = now() - event_.start;
  add(std::move(event_));
}

}  // namespace steep::detail::profile
