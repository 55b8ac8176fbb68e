// The input is one text, for the scanner and every other codec.
#include "native/checks/codecs.hpp"

#include <cstdint>

#include "verdict.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  expect_nothing(checks::all_codecs({reinterpret_cast<const char*>(data), size}));
  return 0;
}
