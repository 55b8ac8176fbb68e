// From JavaScript's outcome of a call to its reply. Unless one of these returns `done`, nothing has been
// sent, and the outbox has the problem.
#pragma once

#include "protocol/replies.hpp"

namespace keel {

/// A read's or a tool's result that is payload 0 alone. `mime_type` is the value's own, if it has one.
Outcome send_value(State& state, const Call& call, Form form, std::string_view mime_type);

/// Any other result, as JSON in which a payload's number stands for each text and all bytes:
/// - a read: `{ contents, _meta }`
/// - a tool: `{ content, structuredContent, isError, _meta }`
/// - a prompt: `{ messages, description, _meta }`
/// - a completion: `{ values, total }`
/// - a list: `[nextCursor, ...items]`. An item is an entry's id. Among resources it may also be a table
///   of members that are alike: `[template, byParams, keys, ...rows]`. The rows are not nested. Each has the
///   value of every variable if `byParams`, and then of every key.
Outcome send_outcome(State& state, const Call& call, std::string_view outcome);

/// `{ code, message, data }`, as the call's revision has it. With `scopes` too, the caller needs those.
void send_failure(State& state, const Call& call, std::string_view failure);

}  // namespace keel
