// Text into JSON. Besides what JSON demands, U+0085, U+2028 and U+2029 are escaped, because some clients
// split lines there.
#pragma once

#include <string>
#include <string_view>

#include "codec/buffer.hpp"

namespace keel::json {

/// Appends whole UTF-8 characters as the inside of a JSON string.
void escape(std::string_view text, Buffer& buffer);

/// `text` as a JSON string, with its quotes.
std::string quote(std::string_view text);

/// Appends JSON that `JSON.stringify` wrote, with the three line separators escaped and each lone surrogate
/// (the only surrogates that it escapes) as U+FFFD. Returns how much it took: unless the text is the `last`
/// piece, it leaves an escape that may be cut short.
size_t relay(std::string_view text, bool last, Buffer& buffer);

}  // namespace keel::json
