// What the tests and the fuzzers hold line framing to. Each check returns what is wrong, or nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace checks {

/// The lines of `bytes`, fed `step` bytes at a time. One that is past the limit is `too long:` and its id.
std::vector<std::string> frame(std::string_view bytes, size_t limit, size_t step);
std::string find_id(std::string_view message, size_t step);

/// Whole, byte by byte and in pieces, the lines must be those that a naive split gives.
std::string framing(std::string_view bytes, size_t limit);
/// However it is fed, the finder must agree with itself and, on a valid message, with the scanner.
std::string id_finding(std::string_view message);

}  // namespace checks
