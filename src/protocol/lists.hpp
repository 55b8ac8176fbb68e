#pragma once

#include "protocol/state.hpp"

namespace keel {

/// Writes a list's members into the result that has been begun. `page` is as `send_outcome` describes it.
void write_list(State& state, const Call& call, std::string_view page);

}  // namespace keel
