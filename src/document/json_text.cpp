// Writes a document out as text, for the copy of a scene that no file holds.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "src/document/node.hpp"

namespace strew::scene {
namespace {

/// The root, and its sections, have a line for each entry.
constexpr int kDepthOfLines = 2;

std::string json_string(const std::string& text) { return nlohmann::json(text).dump(); }

/// Scalars have no types here, so a number or a truth value reads back the same with or without quotes.
bool needs_no_quotes(const std::string& text) {
  return text == "true" || text == "false" ||
         (text.find_first_not_of("0123456789+-.e") == std::string::npos && nlohmann::json::accept(text));
}

}  // namespace

std::string Value::to_json() const {
  std::string text;
  write_json(0, text);
  return text + '\n';
}

void Value::write_json(int depth, std::string& out) const {
  if (is_null() || is_scalar()) {
    out += is_null() ? "null" : needs_no_quotes(node_->text) ? node_->text : json_string(node_->text);
    return;
  }
  const auto line_at = [&](int indent) { return fmt::format("\n{:{}}", "", 2 * indent); };
  bool is_first = true;
  const auto begin_item = [&] {
    if (!is_first) out += ',';
    out += depth < kDepthOfLines ? line_at(depth + 1) : is_first ? "" : " ";
    is_first = false;
  };
  out += is_map() ? '{' : '[';
  for (const Value& entry : node_->entries) {
    begin_item();
    out += json_string(entry.key()) + ": ";
    entry.write_json(depth + 1, out);
  }
  for (const auto& item : node_->items) {
    begin_item();
    Value(item, key_, 0).write_json(depth + 1, out);
  }
  for (const auto& [x, y] : node_->points) {
    begin_item();
    fmt::format_to(std::back_inserter(out), "[{}, {}]", x, y);
  }
  if (depth < kDepthOfLines) out += line_at(depth);
  out += is_map() ? '}' : ']';
}

}  // namespace strew::scene
