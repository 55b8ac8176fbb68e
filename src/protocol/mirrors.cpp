#include "protocol/mirrors.hpp"

#include "codec/escape.hpp"
#include "codec/json.hpp"

namespace keel {
namespace {

using Header = std::optional<std::string_view>;

KEEL_COLD Error mismatch(std::string_view name, const Header& header, json::View body) {
  const std::string said = header ? concat(" is \"", excerpt(*header), "\"") : " is missing";
  const std::string found = body.unset()                       ? "no value"
                            : body.text == json::repeated.text ? "it twice"
                                                               : excerpt(body.text);
  return {header_mismatch, concat("Header mismatch: ", name, said, ", and the body has ", found)};
}

bool mirrors(const Header& header, json::View body) {
  if (!header || body.unset()) return !header && body.unset();
  std::string storage;
  const std::optional<std::string_view> value = decode_mirror(*header, storage);
  if (!value || body.text == json::repeated.text) return false;
  if (body.is_string()) return body.is(*value);
  const std::optional<int64_t> number = json::integer(body.text);
  return number ? number == json::integer(*value) : same(*value, body.text);
}

}  // namespace

KEEL_COLD bool refuse_version(State& state, const Addressee& from, std::string_view version) {
  const bool older = find_revision(version, feature::handshake).has_value();
  send_error(
      state, from,
      {unsupported_version,
       concat("Unsupported protocol version", older ? " in _meta: that one starts with initialize" : ""),
       concat(R"({"supported":)", supported_versions(), R"(,"requested":)", json::quote(excerpt(version)),
              "}")});
  return false;
}

bool check_version_header(State& state, const Addressee& from) {
  const Header& version = from.channel.head.version;
  return !version || find_revision(*version, feature::always) || refuse_version(state, from, *version);
}

bool check_standard_mirrors(const Request& request, json::View Message::* named_by) {
  const Head& head = request.channel().head;
  const Message& message = request.message;
  const auto refuse = [&request](std::string_view name, const Header& header, json::View body) {
    request.refuse(mismatch(name, header, body));
    return false;
  };
  if (!head.version || !message.version.is(*head.version))
    return refuse("MCP-Protocol-Version", head.version, message.version);
  if (!head.mcp_method || !message.method.is(*head.mcp_method))
    return refuse("Mcp-Method", head.mcp_method, message.method);
  const json::View name = named_by != nullptr ? message.*named_by : json::View{};
  return !name.is_string() || mirrors(head.mcp_name, name) || refuse("Mcp-Name", head.mcp_name, name);
}

std::optional<Error> check_argument_mirrors(const Head& head, const Entry& tool, json::View arguments) {
  for (const MirroredArgument& mirrored : tool.mirrored) {
    json::View value = arguments;
    for (const std::string& key : mirrored.path) {
      if (value.text != json::repeated.text) value = json::member(value, key);
    }
    const std::optional<std::string> found = head.find(mirrored.header);
    const Header header = found;
    if (!mirrors(header, value)) return mismatch(mirrored.header, header, value);
  }
  return {};
}

}  // namespace keel
