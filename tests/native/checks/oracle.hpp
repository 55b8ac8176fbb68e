// What nlohmann_json makes of a text. Its header is slow to compile, so only oracle.cpp includes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oracle {

/// `undecided` is for lone surrogates and overflowing numbers, which nlohmann refuses and JavaScript takes.
enum class Verdict { valid, invalid, undecided };

struct Reading {
  Verdict verdict = Verdict::invalid;
  /// Brackets, literals and numbers as they are spelled; a string's characters after `"`, a key's after `:`.
  std::vector<std::string> tokens;
  size_t depth = 0;
};

Reading read(std::string_view text);

}  // namespace oracle
