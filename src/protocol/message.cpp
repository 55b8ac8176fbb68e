#include "protocol/message.hpp"

#include <span>

#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "codec/text.hpp"
#include "codec/utf8.hpp"

namespace keel {
namespace {

struct Key {
  std::string_view name;
  json::View Message::* field;
  /// The keys to read inside it.
  std::span<const Key> inner{};
};

constexpr Key meta_keys[] = {
    {"io.modelcontextprotocol/protocolVersion", &Message::version},
    {"io.modelcontextprotocol/clientInfo", &Message::client_info},
    {"io.modelcontextprotocol/clientCapabilities", &Message::capabilities},
    {"progressToken", &Message::progress_token},
    {"io.modelcontextprotocol/logLevel", &Message::log_level},
};
constexpr Key params_keys[] = {
    {"uri", &Message::uri},
    {"_meta", &Message::meta, meta_keys},
    {"name", &Message::name},
    {"arguments", &Message::arguments},
    {"cursor", &Message::cursor},
    {"requestState", &Message::request_state},
    {"inputResponses", &Message::input_responses},
};
constexpr Key message_keys[] = {
    {"jsonrpc", &Message::jsonrpc}, {"id", &Message::id},         {"params", &Message::params, params_keys},
    {"method", &Message::method},   {"result", &Message::result}, {"error", &Message::error},
};

const Key* find_key(std::span<const Key> keys, std::string_view name) {
  for (const Key& key : keys) {
    if (same(key.name, name)) return &key;
  }
  return nullptr;
}

// Recurses through the tables above, three deep, and never through the input.
json::View scan_object(json::Scanner& scanner, std::span<const Key> keys, Message& message,
                       std::string& storage) {
  const char* start = scanner.enter('{');
  if (start == nullptr) return scanner.value();
  for (json::View name; scanner.next_member(name);) {
    const Key* key = find_key(keys, name.characters(storage));
    const json::View value = key == nullptr || key->inner.empty()
                                 ? scanner.value()
                                 : scan_object(scanner, key->inner, message, storage);
    if (key == nullptr) continue;
    json::View& field = message.*key->field;
    if (field.absent()) {
      field = value;
    } else {
      field = json::repeated;
      message.repeated = key->name;
    }
  }
  return scanner.since(start);
}

}  // namespace

json::Fault scan_message(std::string_view text, size_t max_depth, Message& message, size_t& offset) {
  json::Scanner scanner(text, max_depth);
  std::string storage;
  message.text = scan_object(scanner, message_keys, message, storage).text;
  const json::Fault fault = scanner.finish();
  offset = scanner.offset();
  return fault;
}

bool is_request_id(json::View id) {
  if (id.text.size() > max_id_bytes) return false;
  if (!id.is_number()) return id.is_string();
  // Of any size, as it is only ever echoed. Some clients write 1 as 1.0.
  bool fraction = false;
  for (const char c : id.text.substr(1)) {
    if (c == '.') {
      fraction = true;
    } else if (fraction ? c != '0' : !is_digit(c)) {
      return false;
    }
  }
  return true;
}

std::string_view echo(json::View id, std::string& storage) {
  if (!id.is_string() || utf8::is_ascii(id.text)) return id.text;
  return storage = json::quote(id.str());
}

std::string id_key(std::string_view id) {
  if (id.starts_with('"')) return concat("\"", json::View{id, true}.str());
  return std::string(cut(id, '.'));
}

bool same_id(std::string_view a, std::string_view b) {
  const auto plain = [](std::string_view id) {
    return find_byte(id, id.starts_with('"') ? '\\' : '.') == id.size();
  };
  return plain(a) && plain(b) ? same(a, b) : id_key(a) == id_key(b);
}

}  // namespace keel
