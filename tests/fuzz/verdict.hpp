#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

/// Makes a check's complaint a crash, so that libFuzzer keeps the input.
inline void expect_nothing(const std::string& wrong) {
  if (wrong.empty()) return;
  std::fprintf(stderr, "%s\n", wrong.c_str());
  std::abort();
}
