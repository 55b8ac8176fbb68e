// Walks over JSON that is known to be valid.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "codec/scanner.hpp"

namespace keel::json {

/// An object's members, in order. Any other value has none.
class Members {
 public:
  explicit Members(View object) : scanner_(object.text), open_(scanner_.enter('{') != nullptr) {}
  bool next();

  std::string_view key;
  View value;

 private:
  Scanner scanner_;
  bool open_;
  std::string storage_;
};

/// An array's items, in order. Any other value has none.
class Items {
 public:
  explicit Items(View array) : scanner_(array.text), open_(scanner_.enter('[') != nullptr) {}
  bool next();

  View value;

 private:
  Scanner scanner_;
  bool open_;
};

/// Stands for a member that is given twice. It is present and of no type, so every check refuses it.
constexpr View repeated{"!"};

void pick_into(View object, std::span<const std::string_view> keys, View* found);

/// The members with these keys: `auto [name, value] = pick(argument, "name", "value")`.
template <typename... Keys>
std::array<View, sizeof...(Keys)> pick(View object, const Keys&... keys) {
  std::array<View, sizeof...(Keys)> found;
  pick_into(object, std::array{std::string_view(keys)...}, found.data());
  return found;
}

View member(View object, std::string_view key);

/// Whether all of an array's items, or an object's values, are strings.
bool holds_only_strings(View container);

/// Scans text of unknown origin. Nothing, unless it is one valid value in UTF-8.
View parse(std::string_view text);

/// A number that is whole and written without an exponent, such as 42 or 42.0, of at most 18 digits.
std::optional<int64_t> integer(std::string_view number);

}  // namespace keel::json
