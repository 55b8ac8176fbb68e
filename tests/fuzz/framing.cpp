// The input's first byte is the limit of a line. The rest is a stream of lines, and one message with an id.
#include "native/checks/framing.hpp"

#include <cstdint>

#include "verdict.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0 || data[0] == 0) return -1;
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
  expect_nothing(checks::framing(bytes, data[0]));
  expect_nothing(checks::id_finding(bytes));
  return 0;
}
