// The requests that JavaScript answers: each is checked and routed here, and leaves as one event. A name or
// URI that nothing owns goes too, so that what is missing takes the same path as what is denied.
#pragma once

#include "protocol/request.hpp"

namespace keel {

void start_read(const Request& request);
void start_tool(const Request& request);
void start_prompt(const Request& request);
void start_completion(const Request& request);
void start_list(const Request& request, Task task);

}  // namespace keel
