// `limits.inFlight`. Past it a pipe's requests wait their turn, and others are refused.
#pragma once

#include "protocol/request.hpp"

namespace keel {

/// Whether the request may become a call now. If not, it has been parked or refused.
bool has_room(const Request& request);

/// For a request that has come off the pipe's queue. False if it was cancelled while it was parked.
bool leave_parking(Pipe& pipe, std::string_view id);
void cancel_parked(Pipe& pipe, std::string_view id);

}  // namespace keel
