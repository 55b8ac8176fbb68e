#include "protocol/events.hpp"

#include "codec/utf8.hpp"

namespace keel {
namespace {

constexpr size_t arena_bytes = 8192;
constexpr size_t batch_integers = 4096;

constexpr size_t at(Field field) { return static_cast<size_t>(field); }

}  // namespace

inline int32_t* Events::extend(size_t count) {
  used_ += count;
  if (used_ > records_.size()) records_.resize(used_ * 2);
  return &records_[used_ - count];
}

Events& Events::add(const Header& header, size_t weight) {
  if (arena_.size() + weight > arena_bytes || used_ > batch_integers) flush();
  last_ = used_;
  int32_t* record = extend(at(Field::count));
  record[at(Field::event)] = static_cast<int32_t>(header.event);
  record[at(Field::channel)] = static_cast<int32_t>(header.channel);
  record[at(Field::handle)] = static_cast<int32_t>(header.handle);
  record[at(Field::entry)] = static_cast<int32_t>(header.entry);
  record[at(Field::task)] = static_cast<int32_t>(header.task);
  record[at(Field::number)] = header.number;
  record[at(Field::texts)] = 0;
  return *this;
}

Events& Events::tagged(int32_t tag, std::string_view text, bool ascii) {
  arena_.append(text);
  units_ += static_cast<int32_t>(ascii ? text.size() : utf8::utf16_length(text));
  int32_t* record = extend(2);
  record[0] = tag;
  record[1] = units_;
  ++records_[last_ + at(Field::texts)];
  return *this;
}

void Events::hand_over() {
  host_.events({records_.data(), used_}, arena_.view());
  used_ = 0;
  units_ = 0;
  arena_.reset(4 * arena_bytes);
}

}  // namespace keel
