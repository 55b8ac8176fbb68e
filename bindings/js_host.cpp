#include "js_host.hpp"

// Defined in host.js.
extern "C" {
void host_events(const int32_t* records, size_t count, const char* arena, size_t size);
void host_output(keel::Id channel, const char* bytes, size_t size, keel::Delivery delivery);
/// Twice the size, plus one for the last piece.
size_t host_pull(keel::Payload payload, bool first, char* window, size_t size);
void host_random(char* bytes, size_t size);
double host_now();
[[noreturn]] void host_abort();

// In place of the C library's, which brings signals and timers with it.
void abort() { host_abort(); }
}

namespace keel {

void JsHost::events(std::span<const int32_t> records, std::string_view arena) {
  host_events(records.data(), records.size(), arena.data(), arena.size());
}

void JsHost::output(Id channel, std::string_view bytes, Delivery delivery) {
  host_output(channel, bytes.data(), bytes.size(), delivery);
}

Host::Piece JsHost::pull(Payload payload, bool first, std::span<char> window) {
  const size_t packed = host_pull(payload, first, window.data(), window.size());
  return {packed >> 1, (packed & 1) != 0};
}

void JsHost::random(std::span<char> bytes) { host_random(bytes.data(), bytes.size()); }

double JsHost::now() { return host_now(); }

}  // namespace keel
