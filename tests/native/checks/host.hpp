// An engine with a host that stands in for js/. It checks all that the core hands over: JSON by nlohmann,
// framing by the channel's kind, and events against those before them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine.hpp"

namespace checks {

using keel::Id;

class TestHost final : keel::Host {
 public:
  /// What the other side of a channel has got.
  struct Client {
    keel::ChannelKind kind{};
    int status = 200;
    std::string headers;
    bool has_head = false;
    bool has_output = false;
    bool finished = false;
    /// Without their framing.
    std::vector<std::string> messages;
  };

  struct Call {
    Id channel = 0;
    keel::Task task{};
    std::string name;
  };

  struct Due {
    Id listener = 0;
    /// Empty if it is the list that is due.
    std::string uri;
    keel::EntryKind list{};
  };

  struct Payload {
    std::string bytes;
    bool is_string = true;
  };

  /// Lends the engine for one call, and then has it hand over its events, as the bindings do.
  class Loan {
   public:
    explicit Loan(keel::Engine& engine) : engine_(engine) {}
    Loan(const Loan&) = delete;
    ~Loan() { engine_.flush_events(); }
    keel::Engine* operator->() { return &engine_; }

   private:
    keel::Engine& engine_;
  };

  /// `options` are members for `createServer`'s options, besides `info`.
  explicit TestHost(std::string_view options = R"("limits":{})");

  Loan engine() { return Loan(engine_); }
  Id open(keel::ChannelKind kind);
  void close(Id channel);
  /// Opens an exchange and takes it as far as it goes. Each of `headers` is a name or value and a newline.
  Id request(std::string_view method, std::string_view headers, std::string_view body = {});
  /// Notes that the call has ended, if its outcome says so.
  keel::Outcome conclude(Id call, keel::Outcome outcome);
  /// Removes and returns a client's messages, one a line.
  std::string take(Id channel);

  /// Closes everything and lets the sessions expire. Returns the first thing that has gone wrong, which may
  /// be that the core still holds something.
  std::string finish();
  void expect(bool right, std::string_view complaint, std::string_view subject = {});
  void expect_json(std::string_view text);

  std::map<Id, Client> clients;
  std::map<Id, Call> calls;
  /// Each listener's channel.
  std::map<Id, Id> listeners;
  std::vector<Due> due;
  std::vector<std::string> session_ids, question_ids, bulletins, answers;

  std::vector<Payload> payloads;
  double clock = 0;

 private:
  using Texts = std::map<keel::Text, std::string>;

  void events(std::span<const int32_t> records, std::string_view arena) override;
  void output(Id channel, std::string_view bytes, keel::Delivery delivery) override;
  Piece pull(keel::Payload payload, bool first, std::span<char> window) override;
  void random(std::span<char> bytes) override;
  double now() override { return clock; }

  void hear(std::span<const int32_t> record, Texts& texts);
  void hear_head(Client& client, int status, std::string_view headers);
  void unframe(Client& client, std::string_view bytes, bool last);
  void unframe_events(Client& client, std::string_view bytes);
  void read_message(Client& client, std::string_view text);
  void check_envelope(keel::json::View message);

  keel::Engine engine_{*this};
  std::string wrong_;
  std::string pieces_;
  Id pieces_channel_ = 0;
  /// The entries that have subscribers; zero for the resource list.
  std::set<Id> watched_;
  size_t pulled_ = 0;
  uint64_t drawn_ = 0;
};

}  // namespace checks
