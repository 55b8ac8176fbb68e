// A session id describes itself, so any instance serves it and a handshake stores nothing. It is
// `<random>.<revision>.<base64 of { capabilities, clientInfo }>`. A client could forge one, and would gain
// nothing: it says only what that client says of itself, and the random part cannot be guessed.
#pragma once

#include <optional>
#include <string>

#include "codec/scanner.hpp"
#include "protocol/revisions.hpp"

namespace keel {

struct SessionId {
  std::string_view random;
  Revision revision{};
  /// `{ capabilities, clientInfo }`
  std::string client;
};

std::string describe_client(json::View capabilities, json::View info);

/// Keeps the id short enough for any proxy: of a long description, only what the server acts on stays.
std::string write_session_id(std::string_view random, Revision revision, json::View capabilities,
                             json::View info);
std::optional<SessionId> read_session_id(std::string_view text);

}  // namespace keel
