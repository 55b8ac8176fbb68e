// Headers that repeat part of the body. A proxy may act on the header, so the two must agree.
#pragma once

#include "protocol/message.hpp"
#include "protocol/replies.hpp"

namespace keel {

Error unsupported(std::string_view version);

/// For what has no `_meta` to compare it with: the header must name some revision.
std::optional<Error> check_version_header(const Head& head);

/// The version, the method and, if the method has one, the `name`.
std::optional<Error> check_standard_mirrors(const Head& head, const Message& message, json::View name);

/// The arguments that the tool marks with `x-mcp-header`.
std::optional<Error> check_argument_mirrors(const Head& head, const Entry& tool, json::View arguments);

}  // namespace keel
