#include "protocol/session_id.hpp"

#include <algorithm>

#include "codec/base64.hpp"
#include "codec/json.hpp"

#include "codec/utf8.hpp"

namespace keel {
namespace {

constexpr size_t longest_client = 600;
constexpr size_t random_digits = 32;

KEEL_COLD std::string essential_capabilities(json::View capabilities) {
  std::string kept;
  for (const std::string_view name : {"elicitation", "sampling", "roots"}) {
    const json::View capability = json::member(capabilities, name);
    if (!capability.is_object()) continue;
    std::string parts;
    for (const std::string_view part : {"form", "url", "tools", "context"}) {
      if (json::member(capability, part).is_object())
        parts += concat(parts.empty() ? "\"" : ",\"", part, "\":{}");
    }
    kept += concat(kept.empty() ? "\"" : ",\"", name, "\":{", parts, "}");
  }
  return concat("{", kept, "}");
}

KEEL_COLD std::string essential_info(json::View info) {
  const auto brief = [](json::View text) {
    return text.is_string() && text.text.size() <= 128 ? text.text : R"("")";
  };
  const auto [name, version] = json::pick(info, "name", "version");
  return concat(R"({"name":)", brief(name), R"(,"version":)", brief(version), "}");
}

// As `describe_client` writes it.
bool describes_client(std::string_view text) {
  json::Scanner scanner(text);
  return scanner.pass(R"({"capabilities":)") && scanner.value().is_object() &&
         (!scanner.pass(R"(,"clientInfo":)") || scanner.value().is_object()) && scanner.pass("}") &&
         scanner.finish() == json::Fault::none && utf8::valid(text);
}

}  // namespace

KEEL_COLD std::string random_hex(Host& host) {
  std::array<char, 16> bytes{};
  host.random(bytes);
  std::string hex;
  for (const char byte : bytes) {
    for (const int shift : {4, 0}) hex += "0123456789abcdef"[static_cast<unsigned char>(byte) >> shift & 15];
  }
  return hex;
}

bool is_random_hex(std::string_view text) {
  return text.size() == random_digits && std::ranges::all_of(text, [](char c) { return hex_value(c) >= 0; });
}

KEEL_COLD std::string describe_client(json::View capabilities, json::View info) {
  return concat(R"({"capabilities":)", capabilities.is_object() ? capabilities.text : "{}",
                info.is_object() ? R"(,"clientInfo":)" : "", info.is_object() ? info.text : "", "}");
}

KEEL_COLD std::string write_session_id(std::string_view random, int64_t started, Revision revision,
                                       json::View capabilities, json::View info) {
  std::string client = describe_client(capabilities, info);
  if (client.size() > longest_client) client = describe_client(capabilities, {essential_info(info)});
  if (client.size() > longest_client)
    client = describe_client({essential_capabilities(capabilities)}, {essential_info(info)});
  return concat(random, ".", decimal(started), ".", name_of(revision), ".", base64::encode(client));
}

std::optional<SessionId> read_session_id(std::string_view text, std::string& client) {
  const std::string_view random = cut(text, '.');
  const std::optional<int64_t> started = json::integer(cut(text, '.'));
  const std::optional<Revision> revision = find_revision(cut(text, '.'), feature::handshake);
  if (!is_random_hex(random) || !started || !revision || text.size() > longest_client / 3 * 4) {
    return {};
  }
  if (!base64::decode(text, client) || !describes_client(client)) return {};
  return SessionId{random, *started, *revision};
}

}  // namespace keel
