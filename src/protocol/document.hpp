// nlohmann_json, for what the program registers. It never sees a client's bytes. Without exceptions a wrong
// type would abort, so all reading goes through `field`, and checks the type first.
#pragma once

#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include "codec/result.hpp"

namespace keel {

/// Keeps the order of keys.
using Document = nlohmann::ordered_json;

/// Parses what `JSON.stringify` wrote.
Result<Document> read_document(std::string_view json);
std::string write_document(const Document& document);

/// A member, or null if `object` is no object or has none.
const Document& field(const Document& object, std::string_view key);
/// Sets a member of an object.
Document& set(Document& object, std::string_view key, Document value);

/// A string's characters; nothing for any other value.
std::string_view characters(const Document& value);

}  // namespace keel
