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

/// Writes `value`, which `json::relay` or `write_document` has made fit for the wire, as `shape`.
/// What does not fit becomes the writer's problem, under the name `what`.
void write_shape(Writer& out, Shape shape, json::View value, Revision revision, std::string_view what);

/// Writes an array of `shape`.
void write_shapes(Writer& out, Shape shape, json::View array, Revision revision, std::string_view what);

/// Writes an object's fields one by one, without its braces.
class FieldWriter {
 public:
  /// Each field gets a comma before it, unless it is the `first` in its object.
  FieldWriter(Writer& out, Shape shape, Revision revision, bool first)
      : out_(out), shape_(shape), revision_(revision), first_(first) {}

  /// Ignores null, and a field that the shape or the revision lacks.
  void write(std::string_view key, json::View value);

  /// Refuses the object if a field that it needs has not been written.
  void finish();

 private:
  Writer& out_;
  Shape shape_;
  Revision revision_;
  bool first_;
  uint32_t written_ = 0;
};

/// Writes all of an object's fields, without its braces.
void write_fields(Writer& out, Shape shape, json::View object, Revision revision, bool first);

}  // namespace keel
