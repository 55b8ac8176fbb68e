// What the tests and the fuzzers hold src/codec to. Each check takes any bytes, and returns what is wrong, or
// nothing.
#pragma once

#include <string>
#include <string_view>

namespace checks {

/// The scanner's verdict, depth and values against nlohmann's.
std::string scanning(std::string_view text);
/// UTF-8, searching, comparing and copying against naive versions.
std::string text_kernels(std::string_view text);
/// `quote` and `relay`, whole and in two pieces, against a naive escaper and nlohmann.
std::string escaping(std::string_view text);
/// `bytes` as what is encoded, and as what is decoded or relayed.
std::string base64(std::string_view bytes);
std::string percent_escapes(std::string_view text);

/// The first complaint of all the above.
std::string all_codecs(std::string_view text);

/// UTF-8 as `JSON.stringify` quotes it.
std::string stringify(std::string_view text);

}  // namespace checks
