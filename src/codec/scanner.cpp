#include "codec/scanner.hpp"

#include <array>

#include "codec/buffer.hpp"
#include "codec/text.hpp"
#include "codec/utf8.hpp"

namespace keel::json {
namespace {

// What a two-character escape stands for, or NUL.
char short_escape(char letter) {
  switch (letter) {
    case '"':
    case '\\':
    case '/': return letter;
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    default: return '\0';
  }
}

// Takes `\uXXXX` off the front of `text`.
char32_t take_unit(std::string_view& text) {
  char32_t unit = 0;
  for (const char digit : text.substr(2, 4)) unit = unit << 4 | static_cast<char32_t>(hex_value(digit));
  text.remove_prefix(6);
  return unit;
}

char32_t take_character(std::string_view& text) {
  const char32_t unit = take_unit(text);
  if (utf8::is_high_surrogate(unit) && text.starts_with("\\u")) {
    std::string_view after = text;
    const char32_t low = take_unit(after);
    if (utf8::is_low_surrogate(low)) {
      text = after;
      return utf8::join_surrogates(unit, low);
    }
  }
  return utf8::is_high_surrogate(unit) || utf8::is_low_surrogate(unit) ? utf8::replacement : unit;
}

}  // namespace

[[gnu::noinline]] std::string_view View::unescape(std::string_view inner, std::string& storage) {
  storage.resize(inner.size());
  char* out = storage.data();
  while (true) {
    const size_t plain = find_byte(inner, '\\');
    out = copy_bytes(inner.substr(0, plain), out);
    inner.remove_prefix(plain);
    if (inner.empty()) break;
    if (inner[1] == 'u') {
      out = utf8::encode(take_character(inner), out);
    } else {
      *out++ = short_escape(inner[1]);
      inner.remove_prefix(2);
    }
  }
  return {storage.data(), static_cast<size_t>(out - storage.data())};
}

[[gnu::noinline]] std::string View::str() const {
  std::string storage;
  return std::string(is_string() ? characters(storage) : text);
}

KEEL_COLD bool View::unescapes_to(std::string_view wanted) const { return str() == wanted; }

KEEL_COLD bool Scanner::fail(Fault fault) {
  if (fault_ == Fault::none) {
    fault_ = fault;
    fault_offset_ = static_cast<size_t>(at_ - begin_);
  }
  at_ = end_;
  return false;
}

[[gnu::noinline]] char Scanner::pass_space() {
  for (; at_ < end_; ++at_) {
    const char c = *at_;
    if (c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t')) return c;
  }
  return '\0';
}

bool Scanner::pass_escape() {
  const auto left = static_cast<size_t>(end_ - at_);
  if (left < 2 || *at_ != '\\') return false;
  if (short_escape(at_[1]) != '\0') {
    at_ += 2;
    return true;
  }
  if (left < 6 || at_[1] != 'u') return false;
  if (hex_value(at_[2]) < 0 || hex_value(at_[3]) < 0 || hex_value(at_[4]) < 0 || hex_value(at_[5]) < 0) {
    return false;
  }
  at_ += 6;
  return true;
}

[[gnu::noinline]] void Scanner::pass_escaped_string() {
  while (pass_escape()) {
    at_ = find_string_stop(at_);
    if (pass("\"")) return;
  }
  fail();
}

bool Scanner::pass_digits() {
  const char* start = at_;
  while (at_ < end_ && is_digit(*at_)) ++at_;
  return at_ > start;
}

bool Scanner::pass_number() {
  const auto pass = [this](char a, char b) {
    const bool found = at_ < end_ && (*at_ == a || *at_ == b);
    if (found) ++at_;
    return found;
  };
  pass('-', '-');
  if (!pass('0', '0') && !pass_digits()) return false;
  if (pass('.', '.') && !pass_digits()) return false;
  if (!pass('e', 'E')) return true;
  pass('+', '-');
  return pass_digits();
}

[[gnu::noinline]] bool Scanner::pass_key(View& key) {
  if (peek() != '"') return fail();
  const char* start = at_;
  key.escaped = pass_string();
  key.text = since(start).text;
  if (peek() != ':') return fail();
  ++at_;
  return true;
}

// Any value but a string.
[[gnu::noinline]] void Scanner::pass_other(char first) {
  if (first == '{' || first == '[') return pass_container(first);
  const bool valid = first < 'a' ? pass_number() : pass("true") || pass("false") || pass("null");
  if (!valid) fail();
}

[[gnu::noinline]] void Scanner::pass_container(char first) {
  const size_t outside = depth_;
  std::array<char, deepest + 1> brackets;  // By depth. Only what has been written is read.
  View key;
  while (true) {
    if (first != '{' && first != '[') {
      value();
    } else if (enter(first) != nullptr) {
      brackets[depth_] = first;
    }
    while (true) {
      if (fault_ != Fault::none || depth_ == outside) return;
      if (brackets[depth_] == '{' ? next_member(key) : next_item()) break;
    }
    first = peek();
  }
}

Fault Scanner::finish() {
  peek();
  if (at_ != end_) fail();
  return fault_;
}

}  // namespace keel::json
