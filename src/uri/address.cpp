#include "uri/address.hpp"

#include "codec/percent.hpp"
#include "codec/text.hpp"

namespace keel::uri {

size_t scheme_length(std::string_view text) {
  for (size_t at = 0; at < text.size(); at++) {
    const char c = text[at];
    if (is_letter(c)) continue;
    if (c == ':') return at;
    if (at == 0 || (!is_digit(c) && c != '+' && c != '-' && c != '.')) break;
  }
  return 0;
}

std::string_view Address::read(std::string_view uri) {
  const bool plain = percent::find_escape_or_cut(uri) == uri.size();
  text_ = uri;
  escaped_ = !plain && find_byte(uri, '%') < uri.size();
  if (escaped_) {
    const size_t end = percent::normalize(uri, normal_);
    if (end < uri.size()) {
      return percent::starts_with_escape(uri.substr(end))
                 ? "the URI has escapes that are not UTF-8"
                 : "the URI has a % without two hex digits; write %25 for a percent sign";
    }
    text_ = normal_;
  }
  fold_scheme();
  query_start_ = fragment_start_ = size();
  arguments_.clear();
  if (!plain) cut_parts();
  return {};
}

void Address::fold_scheme() {
  size_t at = 0;
  while (at < text_.size() && text_[at] >= 'a' && text_[at] <= 'z') at++;
  if (at == text_.size() || text_[at] == ':') return;
  for (const size_t length = scheme_length(text_); at < length; at++) {
    if (to_lower(text_[at]) == text_[at]) continue;
    if (text_.data() != normal_.data()) text_ = normal_.assign(text_);
    normal_[at] = to_lower(normal_[at]);
  }
}

[[gnu::noinline]] void Address::cut_parts() {
  fragment_start_ = static_cast<uint32_t>(find_byte(text_, '#'));
  std::string_view query = text_.substr(0, fragment_start_);
  query_start_ = static_cast<uint32_t>(cut(query, '?').size());
  while (!query.empty()) {
    std::string_view value = cut(query, '&');
    const std::string_view key = cut(value, '=');
    if (!key.empty()) arguments_.push_back({key, value});
  }
}

}  // namespace keel::uri
