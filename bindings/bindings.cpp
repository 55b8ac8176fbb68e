// The engine through embind, with numbers only. An argument of bytes, always the last, crosses as its size:
// the caller has put them in the inbox. Text comes back through `answer`.
#include <emscripten/bind.h>

#include <type_traits>

#include "engine.hpp"
#include "js_host.hpp"

namespace keel {
namespace {

JsHost host;
Engine engine(host);
Buffer inbox;

template <typename T>
using Wire = std::conditional_t<std::is_same_v<T, double>, double, int>;

template <typename T>
T from_wire(Wire<T> value) {
  if constexpr (std::is_same_v<T, Engine::Bytes>) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is the caller's.
    return {inbox.view().data(), static_cast<size_t>(value)};
  } else {
    return static_cast<T>(value);
  }
}

template <auto method>
struct Bound;

template <typename Returned, typename... Arguments, Returned (Engine::*method)(Arguments...)>
struct Bound<method> {
  static int call(Wire<Arguments>... arguments) {
    int result = 0;
    if constexpr (std::is_void_v<Returned>) {
      (engine.*method)(from_wire<Arguments>(arguments)...);
    } else {
      result = static_cast<int>((engine.*method)(from_wire<Arguments>(arguments)...));
    }
    engine.flush_events();
    return result;
  }
};

template <auto method>
void bind(const char* name) {
  emscripten::function(name, &Bound<method>::call);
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
  bind<&Engine::configure>("configure");
  bind<&Engine::add>("add");
  bind<&Engine::remove>("remove");
  bind<&Engine::count>("count");
  bind<&Engine::note_loss>("noteLoss");
  bind<&Engine::open>("open");
  bind<&Engine::receive>("receive");
  bind<&Engine::flush>("flush");
  bind<&Engine::wind_down>("windDown");
  bind<&Engine::cut_short>("cutShort");
  bind<&Engine::close>("close");
  bind<&Engine::abort_dropped>("abortDropped");
  bind<&Engine::receive_head>("receiveHead");
  bind<&Engine::admit>("admit");
  bind<&Engine::deny>("deny");
  bind<&Engine::hold_body>("holdBody");
  bind<&Engine::hold_output>("holdOutput");
  bind<&Engine::keep_alive>("keepAlive");
  bind<&Engine::reply_value>("replyValue");
  bind<&Engine::reply>("reply");
  bind<&Engine::fail>("fail");
  bind<&Engine::progress>("progress");
  bind<&Engine::wants_log>("wantsLog");
  bind<&Engine::log>("log");
  bind<&Engine::asks_by_round_trip>("asksByRoundTrip");
  bind<&Engine::prepare_question>("prepareQuestion");
  bind<&Engine::ask>("ask");
  bind<&Engine::check_answer>("checkAnswer");
  bind<&Engine::changed>("changed");
  bind<&Engine::list_changed>("listChanged");
  bind<&Engine::catch_up>("catchUp");
  bind<&Engine::receive_bulletin>("receiveBulletin");
  bind<&Engine::send_updated>("sendUpdated");
  bind<&Engine::send_list_changed>("sendListChanged");
  bind<&Engine::end_stream>("endStream");
  bind<&Engine::share_sessions>("shareSessions");
  bind<&Engine::find_owner>("findOwner");
  bind<&Engine::read_cursor>("readCursor");
  bind<&Engine::write_cursor>("writeCursor");
  bind<&Engine::query_template>("queryTemplate");
}

}  // namespace keel
