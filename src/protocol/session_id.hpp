// A session id describes itself, so any instance serves it and a handshake stores nothing. It is
// `<random>.<time>.<revision>.<base64 of { capabilities, clientInfo }>`. A client could forge one, and would
// gain nothing: it says only what that client says of itself, and the random part cannot be guessed.
#pragma once

#include <optional>
#include <string>

#include "codec/scanner.hpp"
#include "protocol/host.hpp"
#include "protocol/revisions.hpp"

namespace keel {

/// 128 bits, for what must not be guessed.
std::string random_hex(Host& host);
bool is_random_hex(std::string_view text);

struct SessionId {
  std::string_view random;
  int64_t started = 0;
  Revision revision{};
};

/// `{ capabilities, clientInfo }`
std::string describe_client(json::View capabilities, json::View info);

/// Keeps the id short enough for any proxy: of a long description, only what the server acts on stays.
std::string write_session_id(std::string_view random, int64_t started, Revision revision,
                             json::View capabilities, json::View info);
/// Leaves the description of the client in `client`.
std::optional<SessionId> read_session_id(std::string_view text, std::string& client);

}  // namespace keel
