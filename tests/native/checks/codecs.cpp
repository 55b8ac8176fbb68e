#include "codecs.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "codec/base64.hpp"
#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "codec/percent.hpp"
#include "codec/utf8.hpp"
#include "exact.hpp"
#include "oracle.hpp"

namespace checks {
namespace {

namespace json = keel::json;
constexpr size_t none = std::string_view::npos;
constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Nothing, unless `text` is well-formed.
std::optional<size_t> naive_utf16_length(std::string_view text) {
  constexpr unsigned lowest[] = {0, 0x80, 0x800, 0x10000};
  size_t units = 0;
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if ((lead >= 0x80 && lead < 0xC0) || lead >= 0xF8) return {};
    const size_t more = lead < 0x80 ? 0 : lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    unsigned code = more == 0 ? lead : lead & (0x3FU >> more);
    for (size_t left = more; left > 0; --left, ++at) {
      if (at == text.size() || (text[at] & 0xC0) != 0x80) return {};
      code = code << 6 | (text[at] & 0x3FU);
    }
    if (code < lowest[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return {};
    units += code > 0xFFFF ? 2 : 1;
  }
  return units;
}

std::string naive_base64(std::string_view bytes) {
  std::string text;
  for (size_t first = 0; first < bytes.size() * 8; first += 6) {
    size_t sextet = 0;
    for (size_t bit = first; bit < first + 6; ++bit) {
      sextet = sextet * 2 + (bit / 8 < bytes.size() ? bytes[bit / 8] >> (7 - bit % 8) & 1 : 0);
    }
    text += alphabet[sextet];
  }
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != none; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string without_separators(const std::string& json) {
  return replaced(replaced(replaced(json, "\xC2\x85", "\\u0085"), "\u2028", "\\u2028"), "\u2029", "\\u2029");
}

void list_tokens(json::View value, std::vector<std::string>& tokens) {
  if (!value.is_object() && !value.is_array()) {
    tokens.push_back((value.is_string() ? "\"" : "") + value.str());
    return;
  }
  tokens.emplace_back(1, value.text.front());
  for (json::Items items(value); items.next();) list_tokens(items.value, tokens);
  for (json::Members members(value); members.next();) {
    tokens.push_back(keel::concat(":", members.key));
    list_tokens(members.value, tokens);
  }
  tokens.emplace_back(1, value.text.back());
}

json::Fault scan(std::string_view text, size_t max_depth) {
  json::Scanner scanner(text, max_depth);
  scanner.value();
  return scanner.finish();
}

/// Relays `json` as the writer does: what the first piece leaves leads the second.
std::string relayed(std::string_view json, size_t cut) {
  keel::Buffer out;
  const size_t taken = json::relay(Exact(json.substr(0, cut)), false, out);
  json::relay(Exact(json.substr(taken)), true, out);
  return std::string(out.view());
}

std::string relaying_base64(std::string_view text) {
  std::string digits = replaced(replaced(std::string(text), "\r", ""), "\n", "");
  digits.erase(digits.find_last_not_of('=') + 1);
  const bool valid = digits.find_first_not_of(alphabet) == none && digits.size() % 4 != 1;
  digits.append((4 - digits.size() % 4) % 4, '=');
  for (const size_t cut : {size_t{0}, text.size() / 2}) {
    keel::base64::Relay relay;
    keel::Buffer out;
    relay.append(Exact(text.substr(0, cut)), out);
    relay.append(Exact(text.substr(cut)), out);
    if (relay.finish(out) != valid) return "base64::Relay gives the wrong verdict";
    if (valid && out.view() != digits) return "base64::Relay changes the digits";
  }
  return {};
}

/// Nothing, if an escape is incomplete or the outcome is not UTF-8.
std::optional<std::string> naive_percent_decode(std::string_view text) {
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(text[0] == '%' ? 3 : 1)) {
    if (text[0] == '%' && !keel::percent::starts_with_escape(text)) return {};
    bytes +=
        text[0] == '%' ? static_cast<char>(std::stoi(std::string(text.substr(1, 2)), nullptr, 16)) : text[0];
  }
  if (!naive_utf16_length(bytes)) return {};
  return bytes;
}

}  // namespace

std::string stringify(std::string_view text) {
  constexpr std::string_view plain = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  constexpr std::string_view hex = "0123456789abcdef";
  std::string json = "\"";
  for (const char c : text) {
    if (const size_t index = plain.find(c); index != none) {
      json += {'\\', letters[index]};
    } else if (static_cast<unsigned char>(c) < 0x20) {
      json += {'\\', 'u', '0', '0', hex[c / 16], hex[c % 16]};
    } else {
      json += c;
    }
  }
  return json + '"';
}

std::string scanning(std::string_view text) {
  const oracle::Reading expected = oracle::read(text);
  const json::View value = json::parse(text);
  if (expected.verdict == oracle::Verdict::invalid)
    return value.absent() ? "" : "the scanner takes invalid JSON";
  if (expected.depth > json::deepest) return value.absent() ? "" : "the scanner goes too deep";
  // Walking takes time and stack for each level.
  const bool shallow = scan(text, 64) == json::Fault::none;
  std::vector<std::string> tokens;
  if (shallow && !value.absent()) list_tokens(value, tokens);
  if (expected.verdict == oracle::Verdict::undecided) {
    const auto well_formed = [](const std::string& token) { return naive_utf16_length(token).has_value(); };
    return std::ranges::all_of(tokens, well_formed) ? "" : "unescaping gives what is not UTF-8";
  }
  if (value.text != keel::trim(text)) return "the scanner refuses valid JSON, or misses its ends";
  if (scan(text, expected.depth) != json::Fault::none) return "the depth limit strikes too soon";
  if (expected.depth > 0 && scan(text, expected.depth - 1) != json::Fault::depth) {
    return "the depth limit strikes too late";
  }
  return !shallow || tokens == expected.tokens ? "" : "the scanner reads other values than nlohmann";
}

std::string text_kernels(std::string_view text) {
  namespace utf8 = keel::utf8;
  const std::optional<size_t> units = naive_utf16_length(text);
  if (utf8::valid(text) != units.has_value()) return "utf8::valid is wrong";
  if (utf8::is_ascii(text) != (units == text.size())) return "utf8::is_ascii is wrong";
  if (units && utf8::utf16_length(text) != *units) return "utf8::utf16_length is wrong";
  for (size_t less = 0; units && less <= std::min<size_t>(text.size(), 4); ++less) {
    size_t whole = text.size() - less;
    while (!naive_utf16_length(text.substr(0, whole))) --whole;
    if (utf8::whole_characters(text.substr(0, text.size() - less)) != whole)
      return "whole_characters is wrong";
  }
  if (units && !naive_utf16_length(keel::excerpt(text))) return "excerpt cuts a character";
  for (const char byte : {'\n', '\0', '"', '\xFF'}) {
    if (keel::find_byte(text, byte) != std::min(text.find(byte), text.size())) return "find_byte is wrong";
  }
  keel::Buffer copy;
  copy.append(text);
  if (copy.view() != text) return "copy_bytes is wrong";
  const std::string other = replaced(std::string(text), "\"", "'");
  return keel::same(text, Exact(other)) == (text == other) ? "" : "same is wrong";
}

std::string escaping(std::string_view text) {
  if (!naive_utf16_length(text)) return {};
  const std::string given = stringify(text);
  const std::string expected = without_separators(given);
  if (json::quote(text) != expected) return "quote differs from the naive escaper";
  if (oracle::read(expected).tokens != std::vector{keel::concat("\"", text)}) {
    return "nlohmann reads another text back";
  }
  // The same text on both sides of a lone surrogate.
  const std::string twice = given.substr(0, given.size() - 1) + "\\ud800" + given.substr(1);
  const std::string mended = expected.substr(0, expected.size() - 1) + "\\ufffd" + expected.substr(1);
  for (size_t cut = given.size() - 2; cut < given.size() + 6; ++cut) {
    if (keel::utf8::is_continuation(twice[cut])) continue;
    if (relayed(twice, cut) != mended) return "relay differs from the naive escaper";
  }
  return {};
}

std::string base64(std::string_view bytes) {
  const std::string text = naive_base64(bytes);
  if (keel::base64::encode(bytes) != text) return "base64::encode differs from the naive encoder";
  std::string decoded;
  if (!keel::base64::decode(Exact(text), decoded) || decoded != bytes)
    return "base64::decode does not undo encode";

  const std::string_view digits = bytes.substr(0, bytes.find_last_not_of('=') + 1);
  const bool valid = bytes.size() % 4 == 0 && bytes.size() - digits.size() <= 2 &&
                     digits.find_first_not_of(alphabet) == none;
  if (keel::base64::decode(Exact(bytes), decoded) != valid) return "base64::decode gives the wrong verdict";
  const std::string wrong = relaying_base64(bytes);
  return wrong.empty() ? relaying_base64(text) : wrong;
}

std::string percent_escapes(std::string_view text) {
  namespace percent = keel::percent;
  if (percent::find_escape_or_cut(text) != std::min(text.find_first_of("%?#"), text.size())) {
    return "find_escape_or_cut is wrong";
  }
  if (!naive_utf16_length(text)) return {};
  const std::string encoded = percent::encode(text, "");
  if (naive_percent_decode(encoded) != text) return "percent::encode does not read back";

  const std::optional<std::string> expected = naive_percent_decode(text);
  std::string normal;
  if ((percent::normalize(text, normal) == text.size()) != expected.has_value()) {
    return "percent::normalize gives the wrong verdict";
  }
  if (!expected) return {};
  std::string decoded(normal.size(), '\0');
  decoded.resize(percent::decode(normal, decoded.data()) - decoded.data());
  return decoded == *expected ? "" : "percent::decode differs from the naive decoder";
}

std::string all_codecs(std::string_view text) {
  const Exact exact(text);
  for (const auto check : {scanning, text_kernels, escaping, base64, percent_escapes}) {
    if (std::string wrong = check(exact); !wrong.empty()) return wrong;
  }
  return {};
}

}  // namespace checks
