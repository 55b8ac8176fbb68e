#pragma once

#include "protocol/catalog.hpp"

namespace keel {

/// Checks a registration and makes its entry. The JSON has `key` (a name, URI or template), `descriptor`,
/// `asks` and `scopes`; for a resource `cache`, `watched` and `allowDotSegments`; for a tool or prompt
/// `input` and `output`, each as `{ schema, generated }`. A flag is true or absent.
Result<Entry> read_registration(Host& host, EntryKind kind, std::string_view registration);

}  // namespace keel
