// A strict reader of JSON, independent of the code that writes it.
#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace steep::test {

struct Json {
  std::string key;   ///< within an object
  std::string text;  ///< of a string, a number or a word
  std::vector<Json> items;

  /// An empty value if there is no such member.
  Json operator[](std::string_view name) const {
    for (const Json& item : items) {
      if (item.key == name) return item;
    }
    return {};
  }
};

class JsonReader {
 public:
  /// Throws std::runtime_error unless the whole text is one value.
  static Json read(std::string_view text) {
    JsonReader reader(text);
    Json whole = reader.value();
    reader.skip_blanks();
    reader.require(reader.rest_.empty());
    return whole;
  }

 private:
  explicit JsonReader(std::string_view text) : rest_(text) {}

  void require(bool good) const {
    if (!good) throw std::runtime_error("bad JSON at: " + std::string(rest_.substr(0, 40)));
  }
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n"))); }
  std::string take(std::size_t count) {
    require(count <= rest_.size());
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(count);
    return taken;
  }
  bool accept(char c) {
    skip_blanks();
    return rest_.starts_with(c) && !take(1).empty();
  }

  static bool is_number(std::string_view text) {
    double number = 0;
    return !text.empty() && text.back() >= '0' && text.back() <= '9' && text.front() != '.' &&
           fast_float::from_chars(text.begin(), text.end(), number).ptr == text.end();
  }

  /// After its opening quote.
  std::string string() {
    std::string text;
    for (char c = take(1)[0]; c != '"'; c = take(1)[0]) {
      require(static_cast<unsigned char>(c) >= ' ');
      if (c == '\\') {
        const char kind = take(1)[0];
        const std::size_t known = std::string_view("\"\\/bfnrt").find(kind);
        require(kind == 'u' || known != std::string_view::npos);
        c = kind == 'u' ? static_cast<char>(std::stoi(take(4), nullptr, 16)) : "\"\\/\b\f\n\r\t"[known];
      }
      text += c;
    }
    return text;
  }

  Json value() {
    Json json;
    const bool object = accept('{');
    if (object || accept('[')) {
      const char close = object ? '}' : ']';
      while (!accept(close)) {
        require((json.items.empty() || accept(',')) && (!object || accept('"')));
        const std::string key = object ? string() : "";
        require(!object || accept(':'));
        json.items.push_back(value());
        json.items.back().key = key;
      }
    } else if (accept('"')) {
      json.text = string();
    } else {
      json.text = take(rest_.find_first_of(",]} \t\r\n"));
      require(json.text == "true" || json.text == "false" || json.text == "null" || is_number(json.text));
    }
    return json;
  }

  std::string_view rest_;
};

}  // namespace steep::test
