#include "protocol/cursors.hpp"

#include "codec/base64.hpp"
#include "codec/json.hpp"

namespace keel {

std::string write_cursor(std::string_view place) { return base64::encode(place); }

Result<std::string> read_cursor(const Catalog& catalog, std::string_view cursor) {
  std::string place;
  if (!base64::decode(cursor, place)) place.clear();
  json::Items items(json::parse(place));
  const auto take = [&items] { return items.next() ? items.value : json::View{}; };
  const json::View section = take();
  const int64_t skip = json::integer(take().text).value_or(-1);
  const json::View inner = take();
  const std::string name = section.str();
  const Id entry = catalog.find(EntryKind::resource, name);
  if (!section.is_string() || (entry == 0 && !name.empty()) || skip < 0 || skip > INT32_MAX ||
      !(inner.is_string() || inner.is_null()) || items.next()) {
    return Problem{"no such place"};
  }
  return concat("[", decimal(entry), ",", decimal(skip), ",", inner.text, "]");
}

}  // namespace keel
