#include "codec/escape.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "codec/simd.hpp"
#include "codec/text.hpp"

namespace keel::json {
namespace {

using simd::both, simd::either, simd::equal, simd::Vector;

// A vector and the two bytes after it, which `separators` reads too.
constexpr std::ptrdiff_t lookahead = simd::width + 2;

// The letter of each control character's short escape, where it has one.
constexpr std::array<char, 32> letters = {0, 0, 0, 0, 0, 0, 0, 0, 'b', 't', 'n', 0, 'f', 'r'};

// What to add to each to get that letter. Each step is greater than a quote.
alignas(16) constexpr auto steps_to_letters = [] {
  std::array<char, simd::width> steps{};
  for (size_t byte = 0; byte < steps.size(); ++byte)
    steps[byte] = static_cast<char>(letters[byte] != 0 ? letters[byte] - byte : 0);
  return steps;
}();

// For each set of eight bytes that need a backslash before them: the lanes to take, with 8 for a backslash.
alignas(16) constexpr auto spreads = [] {
  std::array<std::array<uint8_t, 16>, 256> table{};
  for (unsigned marked = 0; marked < table.size(); ++marked) {
    size_t to = 0;
    for (uint8_t lane = 0; lane < 8; ++lane) {
      if ((marked >> lane & 1) != 0) table[marked][to++] = 8;
      table[marked][to++] = lane;
    }
  }
  return table;
}();

// Finds the lanes where U+0085, U+2028 or U+2029 begins, and a few others: it skips the middle byte.
class Separators {
 public:
  Vector operator()(const char* at) const {
    const Vector first = simd::load(at);
    return either(both(wasm_i8x16_eq(first, c2_), wasm_i8x16_eq(simd::load(at + 1), x85_)),
                  both(wasm_i8x16_eq(first, e2_), wasm_i8x16_eq(either(simd::load(at + 2), one_), a9_)));
  }

  // By the first byte alone, which is quicker, and which many texts never have.
  Vector leads(Vector bytes) const { return wasm_i8x16_eq(either(bytes, x20_), e2_); }

  // In the vectors that start before `stop`.
  bool among(const char* at, const char* stop) const {
    Vector found = simd::splat(0);
    for (; at < stop; at += simd::width) found = either(found, (*this)(at));
    return wasm_v128_any_true(found);
  }

 private:
  Vector x20_ = simd::pinned_byte(0x20), c2_ = simd::pinned_byte(0xC2), x85_ = simd::pinned_byte(0x85);
  Vector e2_ = simd::pinned_byte(0xE2), one_ = simd::pinned_byte(1), a9_ = simd::pinned_byte(0xA9);
};

// Copies one byte, or escapes the separator that begins there.
void put_byte_or_separator(const char*& at, const char* end, char*& out) {
  if (*at == '\xC2' && end - at >= 2 && at[1] == '\x85') {
    out = copy_bytes("\\u0085", out);
    at += 2;
  } else if (*at == '\xE2' && end - at >= 3 && at[1] == '\x80' && (at[2] == '\xA8' || at[2] == '\xA9')) {
    out = copy_bytes(at[2] == '\xA8' ? "\\u2028" : "\\u2029", out);
    at += 3;
  } else {
    *out++ = *at++;
  }
}

KEEL_HOT_INLINE void escape_one(const char*& at, const char* end, char*& out) {
  const auto byte = static_cast<unsigned char>(*at);
  if (byte >= 0x20) {
    if (byte == '"' || byte == '\\') *out++ = '\\';
    put_byte_or_separator(at, end, out);
    return;
  }
  ++at;
  if (letters[byte] != 0) {
    *out++ = '\\';
    *out++ = letters[byte];
  } else {
    out = copy_bytes("\\u00", out);
    *out++ = static_cast<char>('0' + (byte >> 4));
    *out++ = "0123456789abcdef"[byte & 15];
  }
}

char* put_spread(Vector half, uint32_t marked, char* out) {
  simd::store(out, wasm_i8x16_swizzle(half, simd::load(spreads[marked].data())));
  return out + 8 + std::popcount(marked);
}

// Quotes and line ends come too often and too irregularly for a branch on each. So a vector has its control
// characters turned into their letters, and each half is spread out by a table to make room for the
// backslashes. Only a vector with a six-character escape goes byte by byte.
class Escaper {
 public:
  // Takes 64 bytes if they need no escape at all.
  bool copy_plain(const char*& at, char*& out) const {
    const auto marks = [&](int offset) {
      const Vector bytes = simd::load(at + offset);
      return either(either(is_control(bytes), is_quoting(bytes)), separators_(at + offset));
    };
    if (wasm_v128_any_true(either(either(marks(0), marks(16)), either(marks(32), marks(48))))) return false;
    for (int step = 0; step < 4; ++step, at += 16, out += 16) simd::store(out, simd::load(at));
    return true;
  }

  // Takes the vectors that start before `stop`. If one needs a six-character escape, it takes none.
  [[gnu::always_inline]] bool escape_vectors(const char*& from, const char* stop, char*& to) const {
    const char* at = from;
    char* out = to;
    Vector lowest = quote_;
    Vector leads = simd::splat(0);
    for (; at < stop; at += simd::width) {
      const Vector bytes = simd::load(at);
      const Vector step = wasm_i8x16_swizzle(letters_, bytes);
      const Vector plain = wasm_i8x16_add(bytes, step);
      lowest = wasm_u8x16_min(lowest, plain);
      leads = either(leads, separators_.leads(bytes));
      const uint32_t marked = simd::mask(either(wasm_i8x16_gt(step, quote_), is_quoting(bytes)));
      out = put_spread(wasm_i64x2_shuffle(plain, backslash_, 0, 2), marked & 0xFF, out);
      out = put_spread(wasm_i64x2_shuffle(plain, backslash_, 1, 3), marked >> 8, out);
    }
    if (wasm_v128_any_true(is_control(lowest))) return false;
    if (wasm_v128_any_true(leads) && separators_.among(from, stop)) return false;
    from = at;
    to = out;
    return true;
  }

 private:
  Vector is_control(Vector bytes) const { return wasm_i8x16_eq(wasm_u8x16_min(bytes, last_control_), bytes); }
  Vector is_quoting(Vector bytes) const {
    return either(wasm_i8x16_eq(bytes, quote_), wasm_i8x16_eq(bytes, backslash_));
  }

  Separators separators_;
  Vector letters_ = simd::pinned(simd::load(steps_to_letters.data()));
  Vector last_control_ = simd::pinned_byte(0x1F);
  Vector quote_ = simd::pinned_byte('"');
  Vector backslash_ = simd::pinned_byte('\\');
};

[[gnu::noinline]] void escape_all(std::string_view text, Buffer& buffer) {
  const char* at = text.data();
  const char* const end = at + text.size();
  char* out = buffer.room(text.size() * 6 + simd::width);
  if (end - at >= lookahead) {
    const Escaper escaper;
    while (end - at >= lookahead) {
      while (end - at >= 48 + lookahead && escaper.copy_plain(at, out)) continue;
      // Where there is one escape there are more, so plain runs are looked for only now and then.
      const char* const stop = at + std::clamp<std::ptrdiff_t>(end - at - lookahead + 1, 0, 1024);
      if (escaper.escape_vectors(at, stop, out)) continue;
      while (at < stop) {
        const char* const next = at + simd::width;
        if (escaper.escape_vectors(at, next, out)) continue;
        while (at < next) escape_one(at, end, out);
      }
    }
  }
  while (at < end) escape_one(at, end, out);
  buffer.commit(out);
}

}  // namespace

void escape(std::string_view text, Buffer& buffer) {
  // Most short texts are plain ASCII, and setting up the escaper would cost more than copying them.
  const auto needs_look = [](Vector bytes) {
    return either(wasm_i8x16_lt(bytes, simd::splat(0x20)), either(equal(bytes, '"'), equal(bytes, '\\')));
  };
  if (text.size() <= 128 && simd::find(text, 0, needs_look) == text.size()) return buffer.append(text);
  escape_all(text, buffer);
}

[[gnu::noinline]] std::string quote(std::string_view text) {
  Buffer escaped;
  escape(text, escaped);
  return concat("\"", escaped.view(), "\"");
}

size_t relay(std::string_view text, bool last, Buffer& buffer) {
  constexpr std::ptrdiff_t longest_escape = 6;
  const char* at = text.data();
  const char* const end = at + text.size();
  char* out = buffer.room(text.size() * 3 + simd::width);
  const Separators separators;
  const Vector backslash = simd::pinned_byte('\\');
  while (at < end) {
    for (; end - at >= lookahead; at += simd::width, out += simd::width) {
      const Vector bytes = simd::load(at);
      simd::store(out, bytes);
      if (const uint32_t stops = simd::mask(either(wasm_i8x16_eq(bytes, backslash), separators(at)))) {
        at += std::countr_zero(stops);
        out += std::countr_zero(stops);
        break;
      }
    }
    if (*at != '\\') {
      put_byte_or_separator(at, end, out);
    } else if (end - at < longest_escape && !last) {
      break;
    } else if (end - at >= longest_escape && at[1] == 'u' && at[2] == 'd' && hex_value(at[3]) >= 8) {
      out = copy_bytes("\\ufffd", out);
      at += longest_escape;
    } else {
      // With its second character, so that an escaped backslash does not open another escape.
      for (const char* stop = std::min(at + 2, end); at < stop;) *out++ = *at++;
    }
  }
  buffer.commit(out);
  return static_cast<size_t>(at - text.data());
}

}  // namespace keel::json
