#include "protocol/mirrors.hpp"

#include "codec/escape.hpp"
#include "codec/json.hpp"

namespace keel {
namespace {

using Header = std::optional<std::string_view>;

Error mismatch(std::string_view name, const Header& header, json::View body) {
  const std::string said = header ? concat(" is \"", excerpt(*header), "\"") : " is missing";
  const std::string found = body.unset()                       ? "no value"
                            : body.text == json::repeated.text ? "it twice"
                                                               : excerpt(body.text);
  return {header_mismatch, concat("Header mismatch: ", name, said, ", and the body has ", found)};
}

bool spells(const Header& header, json::View body) {
  std::string storage;
  return header && same(*header, body.characters(storage));
}

bool mirrors(const Header& header, json::View body) {
  if (!header || body.unset()) return !header && body.unset();
  const std::optional<std::string> value = decode_mirror(*header);
  if (!value || body.text == json::repeated.text) return false;
  if (const auto number = json::integer(body.text)) return number == json::integer(*value);
  std::string storage;
  return same(*value, body.is_string() ? body.characters(storage) : body.text);
}

}  // namespace

Error unsupported(std::string_view version) {
  const bool older = find_revision(version, feature::handshake).has_value();
  return {unsupported_version,
          concat("Unsupported protocol version", older ? " in _meta: that one starts with initialize" : ""),
          concat(R"({"supported":)", supported_versions(), R"(,"requested":)", json::quote(excerpt(version)),
                 "}")};
}

std::optional<Error> check_version_header(const Head& head) {
  if (head.version && !find_revision(*head.version, feature::always)) return unsupported(*head.version);
  return {};
}

std::optional<Error> check_standard_mirrors(const Head& head, const Message& message, json::View name) {
  if (!spells(head.version, message.version))
    return mismatch("MCP-Protocol-Version", head.version, message.version);
  if (!spells(head.mcp_method, message.method))
    return mismatch("Mcp-Method", head.mcp_method, message.method);
  if (name.is_string() && !mirrors(head.mcp_name, name)) return mismatch("Mcp-Name", head.mcp_name, name);
  return {};
}

std::optional<Error> check_argument_mirrors(const Head& head, const Entry& tool, json::View arguments) {
  for (const MirroredArgument& mirrored : tool.mirrored) {
    json::View value = arguments;
    for (const std::string& key : mirrored.path) {
      if (value.text != json::repeated.text) value = json::member(value, key);
    }
    const Header header = head.find(mirrored.header);
    if (!mirrors(header, value)) return mismatch(mirrored.header, header, value);
  }
  return {};
}

}  // namespace keel
