// From a template and values to a URI.
#pragma once

#include <string>

#include "codec/result.hpp"
#include "uri/template.hpp"

namespace keel::uri {

/// The expansion that RFC 6570 defines. Several values of a variable without `*` are joined by commas.
std::string expand(const Template& form, Values values);

/// A URI that `form` reads back as `values` and does not refuse, or a problem that names the variable.
/// Calls share buffers, so only one thread may make them.
Result<std::string> spell(const Template& form, Values values, bool allow_dot_segments);

}  // namespace keel::uri
