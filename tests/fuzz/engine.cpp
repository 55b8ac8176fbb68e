// Drives a whole engine, only in ways that js/ could. The input's first line chooses the options. Each
// further line is an operation: a letter (see `Script::perform`), a character for each of its choices, and a
// text. `TestHost` checks all that comes out, and that nothing is held at the end.
#include <iterator>
#include <random>
#include <utility>

#include "codec/json.hpp"
#include "codec/utf8.hpp"
#include "engine_choices.hpp"
#include "native/checks/codecs.hpp"
#include "native/checks/exact.hpp"
#include "native/checks/host.hpp"
#include "verdict.hpp"

namespace {

using keel::ChannelKind, keel::concat, keel::Id, keel::Outcome, keel::Task;

std::string repeat(std::string_view text, size_t times) {
  std::string repeated(text);
  while (repeated.size() < text.size() * times) repeated += repeated;
  return repeated.substr(0, text.size() * times);
}

class Line {
 public:
  explicit Line(std::string_view text) : rest_(text) {}

  /// Takes a character. From `0` on they count up, and a line that has ended chooses zero.
  size_t below(size_t limit) {
    if (rest_.empty()) return 0;
    const auto choice = static_cast<unsigned char>(rest_.front() - '0');
    rest_.remove_prefix(1);
    return choice % limit;
  }
  template <typename Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(below(static_cast<size_t>(last) + 1));
  }
  /// A copy of one element, or an empty one if there are none. It takes a character either way.
  template <typename Range>
  auto one_of(const Range& all) {
    const size_t index = below(std::max<size_t>(std::size(all), 1));
    using Element = std::remove_cvref_t<decltype(*std::begin(all))>;
    return std::empty(all) ? Element{} : *std::next(std::begin(all), static_cast<std::ptrdiff_t>(index));
  }

  std::string_view bytes() const { return rest_; }
  /// The rest as a JavaScript string reaches the core: always UTF-8.
  std::string text() const { return std::string(keel::utf8::valid(rest_) ? rest_ : "\uFFFD"); }
  std::string fill(std::string_view pattern) const {
    std::string filled;
    while (pattern.find('$') != std::string_view::npos) {
      filled.append(keel::cut(pattern, '$')).append(checks::stringify(text()));
    }
    return filled.append(pattern);
  }

 private:
  std::string_view rest_;
};

class Script {
 public:
  explicit Script(Line line) : host_(read_options(line)) {}

  void perform(char operation, Line line) {
    switch (operation) {
      case 'o': return open_pipe(line);
      case 'T': return choose_route(line);
      case 'q': return request(line);
      case 'n': return cancel(line);
      case 'A': return answer(line);
      case 'm': return send(line.bytes(), "");
      case '[': return toggle_batch();
      case 'b': return send_piece(line);
      case 'H': return begin_exchange(line);
      case 'B': return continue_exchange(line);
      case 'x': return end_channel(line);
      case 'v': return reply_value(line);
      case 'r': return reply(line);
      case 'f': return fail(line);
      case 'p': return advise(line);
      case '?': return prepare_question(line);
      case '!': return ask();
      case 'a': return add(line);
      case 'd': return host_.engine()->remove(line.one_of(entries_));
      case 'w': return query(line);
      case 'c': return change(line);
      case 's': return send_due();
      case 'e': host_.engine()->end_stream(line.one_of(host_.listeners).first); return;
      case 'S': return host_.engine()->share_sessions();
      case 'U': host_.engine()->hold_output(pick_channel(line), 100'000 * line.below(2)); return;
      case 'u': return echo_bulletin(line);
      case 'F': return host_.engine()->flush();
      case 'D': return host_.engine()->abort_dropped();
      case 't': host_.clock += 600; return;
      default: return;
    }
  }

  std::string finish() { return host_.finish(); }

 private:
  /// Where the client's next messages go.
  enum class Route { pipe, direct, http };

  static std::string read_options(Line& line) {
    const std::string_view limits = line.one_of(choices::limits);
    return concat(R"("limits":{)", limits, "}", line.one_of(choices::options));
  }

  Id pick_channel(Line& line) {
    const size_t index = line.below(std::max<size_t>(host_.clients.size(), 1));
    return host_.clients.empty()
               ? 0
               : std::next(host_.clients.rbegin(), static_cast<std::ptrdiff_t>(index))->first;
  }

  // What clients do.

  void open_pipe(Line& line) {
    pipe_ = host_.open(line.up_to(ChannelKind::port));
    pipes_.push_back(pipe_);
    route_ = Route::pipe;
  }

  void choose_route(Line& line) {
    route_ = line.up_to(Route::http);
    if (route_ == Route::pipe) pipe_ = line.one_of(pipes_);
    if (route_ != Route::http) return;
    const std::string session = line.one_of(host_.session_ids);
    headers_ = line.one_of(choices::accepts);
    headers_ += concat("authorization\nBearer ", line.below(2) == 0 ? "a" : "b", "\n");
    if (!session.empty()) headers_ += concat("mcp-session-id\n", session, "\n");
  }

  void send(std::string_view message, std::string_view mirrors) {
    if (batching_) {
      batch_ += concat(batch_.empty() ? "" : ",", message);
    } else if (route_ == Route::http) {
      expect_progress(host_.request("POST", concat(headers_, mirrors), message));
    } else if (route_ == Route::direct) {
      const Id channel = host_.open(ChannelKind::direct);
      host_.engine()->receive(channel, checks::Exact(message));
      expect_progress(channel);
    } else {
      host_.engine()->receive(pipe_, checks::Exact(concat(message, "\n")));
    }
  }

  // A channel for one message has been answered, or something is at work for it.
  void expect_progress(Id channel) {
    if (host_.clients[channel].finished) return host_.close(channel);
    bool busy = false;
    for (const auto& [id, call] : host_.calls) busy = busy || call.channel == channel;
    for (const auto& [id, stream] : host_.listeners) busy = busy || stream == channel;
    host_.expect(busy, "a request is left waiting");
  }

  void toggle_batch() {
    batching_ = !batching_;
    if (!batching_) send(concat("[", std::exchange(batch_, ""), "]"), "");
  }

  void send_piece(Line& line) { host_.engine()->receive(pipe_, checks::Exact(line.bytes())); }

  void request(Line& line) {
    const choices::Request request = line.one_of(choices::requests);
    const std::string_view id = line.one_of(choices::ids);
    const bool stateless = line.below(2) == 1;
    const std::string mirrors = concat("mcp-protocol-version\n2026-07-28\nmcp-method\n", request.method,
                                       "\nmcp-name\n", request.name, "\nmcp-param-a\n", line.text(), "\n");
    send(line.fill(concat(R"({"jsonrpc":"2.0","id":)", id, R"(,"method":")", request.method,
                          R"(","params":{)", request.params, R"(,"_meta":{"progressToken":)", id,
                          stateless ? choices::stateless_meta : "", "}}}")),
         stateless ? mirrors : "");
  }

  void cancel(Line& line) {
    const std::string_view id = line.one_of(choices::ids);
    send(line.fill(concat(R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":)", id,
                          R"(,"reason":$}})")),
         "");
  }

  void answer(Line& line) {
    const std::string id = line.one_of(host_.question_ids);
    const std::string_view outcome = line.one_of(choices::answers);
    send(line.fill(concat(R"({"jsonrpc":"2.0","id":")", id, "\",", outcome, "}")), "");
  }

  // A POST that is begun here stays open for other operations, until `continue_exchange`.
  void begin_exchange(Line& line) {
    constexpr std::string_view methods[] = {"GET", "DELETE", "POST", "OPTIONS"};
    const std::string_view method = line.one_of(methods);
    if (method != "POST") return expect_progress(host_.request(method, headers_));
    posting_ = host_.open(ChannelKind::exchange);
    if (line.below(4) == 1) host_.engine()->wind_down(posting_);
    step_ = host_.engine()->receive_head(posting_, true, concat("POST\n/\n\n", headers_));
  }

  void continue_exchange(Line& line) {
    const keel::Step step = std::exchange(step_, keel::Step::nothing);
    if (step == keel::Step::nothing) return;
    if (line.below(2) == 1) {
      host_.engine()->deny(posting_, line.up_to(keel::Denial::slow));
    } else if (step == keel::Step::verify) {
      step_ = host_.engine()->admit(posting_, "a");
    } else if (host_.engine()->hold_body(posting_, line.bytes().size())) {
      host_.engine()->receive(posting_, checks::Exact(line.bytes()));
    }
  }

  void end_channel(Line& line) {
    const Id channel = pick_channel(line);
    const size_t how = line.below(4);
    if (how == 0) return host_.close(channel);
    if (how == 3) return keep_alive(channel);
    host_.engine()->wind_down(channel);
    if (how == 2) host_.engine()->cut_short(channel);
  }

  void keep_alive(Id channel) {
    if (channel != 0 && host_.clients[channel].has_output) host_.engine()->keep_alive(channel);
  }

  // What handlers do.

  /// They may be large enough to leave in pieces, but only once, as that takes long.
  void offer_payloads(Line& line) {
    const size_t size = line.below(256) == 9 && !std::exchange(offered_large_, true) ? 200'000 : 0;
    const std::string quoted = line.fill("$");
    const std::string_view inner = std::string_view(quoted).substr(1, quoted.size() - 2);
    const size_t times = inner.empty() ? 1 : 1 + size / inner.size();
    const std::string text = repeat(line.text(), times);
    const std::string bytes = repeat(line.bytes(), times);
    const bool object = inner.size() % 2 == 1;
    const std::string json = concat(object ? R"({"k":")" : "\"", repeat(inner, times), object ? "\"}" : "\"");
    host_.payloads = {{text}, {bytes, false}, {json}};
  }

  void reply_value(Line& line) {
    using enum keel::Form;
    constexpr keel::Form of_read[] = {text, json, bytes, unknown};
    constexpr keel::Form of_tool[] = {text, json, structured, failure};
    const auto [id, call] = line.one_of(host_.calls);
    if (call.task != Task::read && call.task != Task::call_tool) return;
    const keel::Form form = line.one_of(call.task == Task::read ? of_read : of_tool);
    offer_payloads(line);
    const size_t index = form == json || form == structured ? 2 : form == bytes || form == unknown ? 1 : 0;
    std::swap(host_.payloads[0], host_.payloads[index]);
    host_.conclude(id, host_.engine()->reply_value(id, form, line.text()));
  }

  static std::span<const choices::Text> outcomes_of(Task task) {
    switch (task) {
      case Task::read: return choices::contents;
      case Task::call_tool: return choices::tool_results;
      case Task::get_prompt: return choices::messages;
      case Task::complete: return choices::completions;
      default: return choices::lists;
    }
  }

  void reply(Line& line) {
    const auto [id, call] = line.one_of(host_.calls);
    const std::string_view outcome = line.one_of(outcomes_of(call.task));
    offer_payloads(line);
    host_.conclude(id, host_.engine()->reply(id, checks::Exact(line.fill(outcome))));
  }

  void fail(Line& line) {
    const Id id = line.one_of(host_.calls).first;
    const std::string_view failure = line.one_of(choices::failures);
    host_.engine()->fail(id, checks::Exact(line.fill(failure)));
    host_.conclude(id, Outcome::done);
  }

  void advise(Line& line) {
    const Id id = line.one_of(host_.calls).first;
    const size_t step = line.below(8);
    offer_payloads(line);
    host_.engine()->progress(
        id, static_cast<double>(step),
        line.fill(concat(R"({"progress":)", std::to_string(step), R"(,"total":9,"message":$})")));
    std::swap(host_.payloads[0], host_.payloads[2]);
    host_.engine()->log(id, static_cast<keel::LogLevel>(step));
  }

  // JavaScript awaits between preparing a question and asking it, so anything may come between.
  void prepare_question(Line& line) {
    const Id id = line.one_of(host_.calls).first;
    const keel::Question question = line.up_to(keel::Question::roots);
    offer_payloads(line);
    const std::string params = line.fill(choices::questions[static_cast<size_t>(question)]);
    for (const std::string& answer : std::exchange(host_.answers, {}))
      host_.engine()->check_answer(question, answer);
    if (host_.engine()->prepare_question(id, question, params) != Outcome::done) return;
    asking_ = id;
    prepared_ = concat(line.fill("{$:"), host_.engine()->answer(), "}");
  }

  void ask() {
    const Id id = std::exchange(asking_, 0);
    const bool round_trip = host_.engine()->asks_by_round_trip(id);
    host_.payloads = {{"state"}};
    const Outcome outcome = host_.engine()->ask(id, prepared_);
    if (round_trip) host_.conclude(id, outcome);
  }

  // What the program and the other instances do.

  void add(Line& line) {
    const std::string_view given = line.one_of(choices::registrations);
    entries_.push_back(
        host_.engine()->add(static_cast<keel::EntryKind>(given[0] - '0'), line.fill(given.substr(1))));
  }

  void query(Line& line) {
    const keel::TemplateQuery query = line.up_to(keel::TemplateQuery::spell);
    const std::string_view subject = line.one_of(choices::subjects);
    const Outcome outcome = host_.engine()->query_template(query, line.fill(subject));
    const bool gives_json = query == keel::TemplateQuery::describe || query == keel::TemplateQuery::match;
    if (outcome == Outcome::done && gives_json) host_.expect_json(host_.engine()->answer());
    host_.engine()->find_owner(line.text());
    host_.expect_json(host_.engine()->answer());
  }

  void change(Line& line) {
    const size_t kind = line.below(3);
    if (kind == 1) return host_.engine()->list_changed(line.up_to(keel::EntryKind::prompt));
    if (kind == 2) return host_.engine()->catch_up();
    const std::string_view given = line.one_of(choices::changes);
    host_.engine()->changed(line.fill(given));
  }

  void send_due() {
    for (const auto& [listener, uri, list] : std::exchange(host_.due, {})) {
      uri.empty() ? host_.engine()->send_list_changed(listener, list)
                  : host_.engine()->send_updated(listener, uri);
    }
  }

  // What this instance has said, another could have said too.
  void echo_bulletin(Line& line) { host_.engine()->receive_bulletin(line.one_of(host_.bulletins)); }

  checks::TestHost host_;
  std::vector<Id> pipes_, entries_;
  Route route_ = Route::http;
  Id pipe_ = 0;
  std::string headers_ = "authorization\nBearer a\n";
  bool batching_ = false;
  std::string batch_;
  Id posting_ = 0;
  keel::Step step_ = keel::Step::nothing;
  bool offered_large_ = false;
  Id asking_ = 0;
  std::string prepared_;
};

}  // namespace

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

// Changing bytes seldom makes a new operation. So most mutations put a few in between two lines.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  constexpr std::string_view operations = "oTTqqqqnA[HHBxxxvrf?p?a!!dwcsseuFDt";
  std::minstd_rand random(seed);
  if (size == 0 || random() % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);
  std::string script(reinterpret_cast<const char*>(data), size);
  for (size_t left = 1 + random() % 4; left > 0; --left) {
    std::string line = {'\n', operations[random() % operations.size()]};
    for (size_t count = random() % 5; count > 0; --count) {
      line += static_cast<char>('0' + random() % (random() % 2 == 0 ? 3 : std::size(choices::requests)));
    }
    script.insert(std::min(script.find('\n', random() % script.size()), script.size()), line);
  }
  return script.copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string_view lines(reinterpret_cast<const char*>(data), size);
  Script script{Line(keel::cut(lines, '\n'))};
  while (!lines.empty()) {
    const std::string_view line = keel::cut(lines, '\n');
    if (!line.empty()) script.perform(line[0], Line(line.substr(1)));
  }
  expect_nothing(script.finish());
  return 0;
}
