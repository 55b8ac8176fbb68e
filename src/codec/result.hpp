#pragma once

#include <string>
#include <utility>

namespace keel {

/// Why something was refused, in words for the person who can fix it.
struct Problem {
  std::string message;
};

/// A value or a problem. The core is built without exceptions.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Problem problem) : problem_(std::move(problem)), ok_(false) {}

  explicit operator bool() const { return ok_; }
  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }
  const Problem& problem() const { return problem_; }

 private:
  T value_{};
  Problem problem_;
  bool ok_ = true;
};

}  // namespace keel
