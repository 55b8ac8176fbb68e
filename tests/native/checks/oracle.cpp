#include "oracle.hpp"

#include <algorithm>

#define JSON_NO_IO
#include <nlohmann/json.hpp>

namespace oracle {
namespace {

using Json = nlohmann::json;

/// nlohmann's SAX interface.
class Recorder {
 public:
  Reading reading;

  bool null() { return add("null"); }
  bool boolean(bool value) { return add(value ? "true" : "false"); }
  // Only a number with a minus sign comes here.
  bool number_integer(int64_t value) { return add(value == 0 ? "-0" : std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return add(std::to_string(value)); }
  bool number_float(double, const std::string& spelling) { return add(spelling); }
  bool string(const std::string& text) { return add('"' + text); }
  bool key(const std::string& text) { return add(':' + text); }
  bool binary(const Json::binary_t&) { return false; }
  bool start_object(size_t) { return open("{"); }
  bool start_array(size_t) { return open("["); }
  bool end_object() { return close("}"); }
  bool end_array() { return close("]"); }

  bool parse_error(size_t, const std::string&, const Json::exception& error) {
    constexpr int number_overflow = 406;
    const bool lone_surrogate = std::string_view(error.what()).find("string: surrogate") != std::string::npos;
    if (error.id == number_overflow || lone_surrogate) reading.verdict = Verdict::undecided;
    return false;
  }

 private:
  bool add(std::string token) {
    reading.tokens.push_back(std::move(token));
    return true;
  }
  bool open(const char* bracket) {
    reading.depth = std::max(reading.depth, ++depth_);
    return add(bracket);
  }
  bool close(const char* bracket) {
    --depth_;
    return add(bracket);
  }

  size_t depth_ = 0;
};

}  // namespace

Reading read(std::string_view text) {
  // nlohmann skips a byte-order mark and stops at a NUL. JSON has neither.
  if (text.starts_with("\xEF\xBB\xBF") || text.find('\0') != std::string_view::npos) return {};
  Recorder recorder;
  // `Json::sax_parse` would also compile the readers of five binary formats.
  using Input = nlohmann::detail::iterator_input_adapter<const char*>;
  if (nlohmann::detail::parser<Json, Input>({text.data(), text.data() + text.size()}).sax_parse(&recorder)) {
    recorder.reading.verdict = Verdict::valid;
  }
  return std::move(recorder.reading);
}

}  // namespace oracle
