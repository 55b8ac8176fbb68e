// The engine through embind, with numbers only. An argument of bytes, always the last, crosses as its size:
// the caller has put them in the inbox. Text comes back through `answer`.
#include <emscripten/bind.h>

#include <array>
#include <utility>

#include "engine.hpp"
#include "js_host.hpp"

namespace keel {
namespace {

JsHost host;
Engine engine(host);
Buffer inbox;

using Numbers = std::array<double, 3>;

template <typename T>
T from_number(double number) {
  if constexpr (std::is_same_v<T, double>) {
    return number;
  } else if constexpr (std::is_same_v<T, Engine::Bytes>) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is the caller's.
    return {inbox.view().data(), from_number<size_t>(number)};
  } else {
    return static_cast<T>(static_cast<uint32_t>(number));
  }
}

template <auto method>
struct Bound;

template <typename Returned, typename... Arguments, Returned (Engine::*method)(Arguments...)>
struct Bound<method> {
  template <size_t... index>
  static int apply(const Numbers& numbers, std::index_sequence<index...>) {
    if constexpr (std::is_void_v<Returned>) {
      (engine.*method)(from_number<Arguments>(numbers[index])...);
      return 0;
    } else {
      return static_cast<int>((engine.*method)(from_number<Arguments>(numbers[index])...));
    }
  }

  static int call(double a, double b, double c) {
    return apply({a, b, c}, std::index_sequence_for<Arguments...>());
  }
};

template <auto... methods>
constexpr std::array table_of{&Bound<methods>::call...};

// The build gives JavaScript these names, in this order.
constexpr auto operations =
    table_of<&Engine::configure, &Engine::add, &Engine::remove, &Engine::count, &Engine::note_loss,
             &Engine::open, &Engine::receive, &Engine::flush, &Engine::wind_down, &Engine::cut_short,
             &Engine::close, &Engine::abort_dropped, &Engine::receive_head, &Engine::admit, &Engine::deny,
             &Engine::hold_body, &Engine::hold_output, &Engine::keep_alive, &Engine::reply_value,
             &Engine::reply, &Engine::fail, &Engine::progress, &Engine::wants_log, &Engine::log,
             &Engine::asks_by_round_trip, &Engine::prepare_question, &Engine::ask, &Engine::check_answer,
             &Engine::changed, &Engine::list_changed, &Engine::catch_up, &Engine::receive_bulletin,
             &Engine::send_updated, &Engine::send_list_changed, &Engine::end_stream, &Engine::share_sessions,
             &Engine::find_owner, &Engine::read_cursor, &Engine::write_cursor, &Engine::query_template>;

// One binding serves all the engine's functions. embind sets up each binding when a server starts, and
// JavaScript's compilers inline a call into the module only where it always has the same target.
int invoke(int operation, double a, double b, double c) {
  const int result = operations[static_cast<size_t>(operation)](a, b, c);
  engine.flush_events();
  return result;
}

int address(const char* bytes) { return static_cast<int>(reinterpret_cast<uintptr_t>(bytes)); }

// Makes the inbox at least this large and returns where it is. It stays there until the next call of this.
int reserve(int size) {
  inbox.reset(static_cast<size_t>(size));
  return address(inbox.room(static_cast<size_t>(size)));
}
// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size is asked for next.
int answer_address() { return address(engine.answer().data()); }
int answer_size() { return static_cast<int>(engine.answer().size()); }

}  // namespace

EMSCRIPTEN_BINDINGS(keelmcp) {
  emscripten::function("reserve", &reserve);
  emscripten::function("answerAddress", &answer_address);
  emscripten::function("answerSize", &answer_size);
  emscripten::function("invoke", &invoke);
}

}  // namespace keel
