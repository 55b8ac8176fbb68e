#include "protocol/session_id.hpp"

#include <algorithm>

#include "codec/base64.hpp"
#include "codec/json.hpp"
#include "codec/utf8.hpp"

namespace keel {
namespace {

constexpr size_t longest_client = 600;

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

[[gnu::noinline]] bool read_into(SessionId& id, std::string_view text) {
  std::string_view rest = text;
  const std::string_view random = cut(rest, '.');
  const std::optional<int64_t> started = json::integer(cut(rest, '.'));
  const std::optional<Revision> revision = find_revision(cut(rest, '.'), feature::handshake);
  std::string client;
  if (!is_random_hex(random) || !started || !revision || rest.size() > longest_client / 3 * 4 ||
      !base64::decode(rest, client) || !describes_client(client)) {
    return false;
  }
  id = {std::string(text), *started, *revision, std::move(client)};
  return true;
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

const SessionId* SessionIds::read(std::string_view text) {
  if (text.size() < random_digits) return nullptr;
  SessionId& id = recent_[static_cast<size_t>(hex_value(text[0]) * 16 + hex_value(text[1])) % recent_.size()];
  return same(id.text, text) || read_into(id, text) ? &id : nullptr;
}

}  // namespace keel
