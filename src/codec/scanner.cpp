#include "codec/scanner.hpp"

#include <array>
#include <bit>

#include "codec/buffer.hpp"
#include "codec/simd.hpp"
#include "codec/text.hpp"
#include "codec/utf8.hpp"

namespace keel::json {
namespace {

// The first quote, backslash or control character: all else in a string needs no look.
const char* find_string_stop(const char* at, const char* end) {
  for (; end - at >= simd::width; at += simd::width) {
    const simd::Vector bytes = simd::load(at);
    const uint32_t stops =
        simd::mask(simd::either(simd::either(simd::equal(bytes, '"'), simd::equal(bytes, '\\')),
                                wasm_u8x16_lt(bytes, simd::splat(0x20))));
    if (stops != 0) return at + std::countr_zero(stops);
  }
  while (at < end && *at != '"' && *at != '\\' && static_cast<unsigned char>(*at) >= 0x20) ++at;
  return at;
}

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

std::string_view View::unescape(std::string_view inner, std::string& storage) {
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

std::string View::str() const {
  std::string storage;
  return std::string(is_string() ? characters(storage) : text);
}

bool Scanner::fail(Fault fault) {
  if (fault_ == Fault::none) {
    fault_ = fault;
    fault_offset_ = static_cast<size_t>(at_ - begin_);
  }
  at_ = end_;
  return false;
}

KEEL_HOT_INLINE char Scanner::peek() {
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

KEEL_HOT_INLINE View Scanner::string() {
  const char* start = at_++;
  for (bool escaped = false;; escaped = true) {
    at_ = find_string_stop(at_, end_);
    if (at_ < end_ && *at_ == '"') return {{start, static_cast<size_t>(++at_ - start)}, escaped};
    if (!pass_escape()) break;
  }
  fail();
  return {};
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

bool Scanner::pass_word(std::string_view word) {
  if (static_cast<size_t>(end_ - at_) < word.size() || !same({at_, word.size()}, word)) return false;
  at_ += word.size();
  return true;
}

KEEL_HOT_INLINE View Scanner::scalar(char first) {
  if (first == '"') return string();
  const char* start = at_;
  const bool valid = first == 't'   ? pass_word("true")
                     : first == 'f' ? pass_word("false")
                     : first == 'n' ? pass_word("null")
                                    : pass_number();
  return valid || fail() ? since(start) : View{};
}

const char* Scanner::enter(char bracket) {
  if (peek() != bracket) return nullptr;
  if (++depth_ > max_depth_) {
    fail(Fault::depth);
    return nullptr;
  }
  just_entered_ = true;
  return at_++;
}

bool Scanner::next_in(char closer) {
  const char next = peek();
  const bool first = just_entered_;
  just_entered_ = false;
  if (next == closer) {
    ++at_;
    --depth_;
    return false;
  }
  if (first) return true;
  if (next != ',') return fail();
  ++at_;
  return true;
}

bool Scanner::next_member(View& key) {
  if (!next_in('}')) return false;
  if (peek() != '"') return fail();
  key = string();
  if (peek() != ':') return fail();
  ++at_;
  return true;
}

View Scanner::value() {
  const char first = peek();
  return first == '{' || first == '[' ? container(first) : scalar(first);
}

// Apart from `value`, which then needs no stack frame.
[[gnu::noinline]] View Scanner::container(char first) {
  const char* start = at_;
  const size_t outside = depth_;
  std::array<char, deepest + 1> brackets;  // By depth. Only what has been written is read.
  View key;
  while (true) {
    if (first != '{' && first != '[') {
      scalar(first);
    } else if (enter(first) != nullptr) {
      brackets[depth_] = first;
    }
    while (true) {
      if (fault_ != Fault::none) return {};
      if (depth_ == outside) return since(start);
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
