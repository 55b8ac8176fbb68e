#include "protocol/values.hpp"

#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "codec/text.hpp"
#include "uri/expand.hpp"

namespace keel {

bool NamedValues::add(uint32_t variable, json::View value) {
  if (value.is_object() || value.is_array()) return false;
  if (value.unset()) return true;
  std::string storage;
  std::string_view text = value.is_string() ? value.characters(storage) : value.text;
  if (value.escaped) {
    const size_t start = unescaped_.size();
    unescaped_.append(text);
    text = unescaped_.view().substr(start);
  }
  values_.push_back({variable, text});
  return true;
}

Result<uri::Values> NamedValues::read(const uri::Template& pattern, json::View params) {
  const std::vector<uri::Variable>& variables = pattern.variables();
  given_.assign(variables.size(), {});
  for (json::Members members(params); members.next();) {
    for (size_t index = 0; index < variables.size(); ++index) {
      if (same(variables[index].name, members.key)) given_[index] = members.value;
    }
  }
  values_.clear();
  // Unescaping never lengthens, so the values' views are not moved by a later one.
  unescaped_.truncate(0);
  unescaped_.room(params.text.size());
  for (uint32_t index = 0; index < variables.size(); ++index) {
    bool valid = given_[index].is_array() || add(index, given_[index]);
    for (json::Items items(given_[index]); valid && items.next();) valid = add(index, items.value);
    if (!valid)
      return Problem{
          concat("\"", variables[index].name, "\" must be a string, a number, or an array of them")};
  }
  return uri::Values(values_);
}

KEEL_COLD std::vector<uint32_t> NamedValues::not_given() const {
  std::vector<uint32_t> variables;
  for (uint32_t index = 0; index < given_.size(); ++index) {
    if (given_[index].unset()) variables.push_back(index);
  }
  return variables;
}

Result<std::string> NamedValues::spell(const uri::Template& pattern, json::View params,
                                       bool allow_dot_segments) {
  const Result<uri::Values> values = read(pattern, params);
  if (!values) return values.problem();
  return uri::spell(pattern, *values, allow_dot_segments);
}

KEEL_COLD Result<std::string> TemplateQueries::answer(TemplateQuery query, std::string_view subject) {
  const auto [name, dots, uri, params] =
      json::pick({subject}, "template", "allowDotSegments", "uri", "params");
  if (const std::string text = name.str(); text.empty() || text != last_.text()) {
    Result<uri::Template> parsed = uri::Template::parse(text);
    if (!parsed) return parsed.problem();
    last_ = std::move(*parsed);
  }
  switch (query) {
    case TemplateQuery::describe: return describe_template(last_);
    case TemplateQuery::match: return describe_match(matcher_.match(last_, uri.str(), dots.is_true()));
    case TemplateQuery::spell: return values_.spell(last_, params, dots.is_true());
    case TemplateQuery::expand: break;
  }
  const Result<uri::Values> values = values_.read(last_, params);
  if (!values) return values.problem();
  return uri::expand(last_, *values);
}

KEEL_COLD std::string describe_match(const uri::Match& match) {
  std::string values;
  if (match.refusal.empty()) {
    for (const uri::Value& value : match.values) {
      values += concat(values.empty() ? "" : ",", decimal(value.variable), ",", json::quote(value.text));
    }
  }
  return concat(R"({"owner":)", decimal(match.owner), R"(,"values":[)", values, R"(],"refusal":)",
                json::quote(match.refusal), "}");
}

KEEL_COLD std::string describe_template(const uri::Template& pattern) {
  const auto flag = [](bool value) { return value ? "true" : "false"; };
  std::string variables;
  for (const uri::Variable& variable : pattern.variables()) {
    variables += concat(variables.empty() ? "" : ",", R"({"name":)", json::quote(variable.name),
                        R"(,"list":)", flag(variable.list), "}");
  }
  return concat(R"({"fixed":)", flag(pattern.fixed()), R"(,"basic":)", flag(pattern.basic()),
                R"(,"variables":[)", variables, "]}");
}

}  // namespace keel
