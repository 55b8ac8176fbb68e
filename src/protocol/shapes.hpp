// The protocol's objects, as a table of their fields. What a program gives is checked against it, and a
// client gets only the fields and blocks that its revision has.
#pragma once

#include "codec/json.hpp"
#include "protocol/revisions.hpp"
#include "protocol/writer.hpp"

namespace keel {

enum class Shape : uint8_t {
  // Plain values.
  string,
  number,
  integer,
  boolean,
  object,
  anything,
  role,
  priority,
  theme,
  // A payload's number.
  text,
  bytes,
  // Whichever of the blocks its `type` names; in sampling, tool use too.
  block,
  sampling_block,
  // Objects.
  annotations,
  icon,
  server_info,
  resource,
  resource_template,
  tool,
  tool_annotations,
  prompt,
  prompt_argument,
  contents,
  text_block,
  media_block,
  embedded_block,
  tool_result_block,
  prompt_message,
  sampling,
  sampling_message,
  form_field,
  elicit_result,
  sampling_result,
  sampled_block,
  roots_result,
  root,
};

/// Writes `value` as `shape`. What does not fit becomes the writer's problem, under the name `what`.
void write_shape(Writer& out, Shape shape, json::View value, Revision revision, std::string_view what);

/// Writes an array of `shape`.
void write_shapes(Writer& out, Shape shape, json::View array, Revision revision, std::string_view what);

/// Writes an object's fields without its braces, for a caller that adds some of its own. `supplied` names the
/// fields that the caller has written already. Each field has a comma before it, unless it is the `first`.
void write_fields(Writer& out, Shape shape, json::View object, Revision revision, bool first,
                  std::initializer_list<std::string_view> supplied = {});

}  // namespace keel
