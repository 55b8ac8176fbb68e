// The one table of the methods that a client may call.
#pragma once

#include "protocol/request.hpp"

namespace keel {

struct Method {
  std::string_view name;
  Feature revisions;
  void (*serve)(const Request&);
  /// Whether it becomes a call, and so counts against `inFlight`.
  bool is_call = false;
  /// What its `Mcp-Name` header repeats.
  json::View Message::* named_by = nullptr;
};

/// The method of this name in any revision, or null.
const Method* find_method(std::string_view name);

}  // namespace keel
