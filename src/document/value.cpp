#include <fmt/format.h>

#include <algorithm>

#include "src/document/node.hpp"
#include "src/files/words.hpp"

namespace strew::scene {

using Kind = DocumentNode::Kind;

Value::Value(std::shared_ptr<const DocumentNode> node, std::string key, int key_line)
    : node_(std::move(node)), key_(std::move(key)), key_line_(key_line) {}

bool Value::is_null() const { return node_->kind == Kind::kNull; }
bool Value::is_scalar() const { return node_->kind == Kind::kScalar; }
bool Value::is_list() const { return node_->kind == Kind::kList; }
bool Value::is_map() const { return node_->kind == Kind::kMap; }

// The parser marks an empty value at whatever comes next.
Location Value::where() const { return {node_->file->name, is_null() ? key_line_ : node_->line}; }
Location Value::where_key() const { return {node_->file->name, key_line_}; }

void Value::fail(const std::string& cause) const {
  throw InputError(where(), (key_.empty() ? "the scene " : "'" + key_ + "' ") + cause);
}

std::string Value::shown() const {
  if (is_scalar()) return "'" + node_->text.substr(0, 60) + "'";
  if (is_list()) return "a list of " + std::to_string(node_->items.size() + node_->points.size());
  return is_map() ? "a map" : "empty";
}

const std::string& Value::text() const {
  if (!is_scalar()) fail("must be text, not " + shown());
  return node_->text;
}

std::filesystem::path Value::path() const {
  if (text().find('\0') != std::string::npos) fail("cannot name a file with a zero byte in it");
  std::filesystem::path path = node_->file->folder / text();
  if (node_->file->on_path) node_->file->on_path(path);
  return path;
}

double Value::number() const {
  std::optional<double> number = files::parse_number(node_->text);
  if (!number) number = files::parse_number(files::with_plain_signs(node_->text));
  if (number) return *number;
  const bool has_comma = node_->text.find(',') != std::string::npos;
  fail("must be a finite number, not " + shown() + (has_comma ? "; use a decimal point, and no commas" : ""));
}

std::uint64_t Value::whole_number() const {
  const std::optional<std::uint64_t> number = files::parse_whole_number(node_->text);
  if (!number) fail("must be a whole number from 0 up, not " + shown());
  return *number;
}

bool Value::boolean() const {
  const std::string word = files::lower_case(node_->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") fail("must be true or false, not " + shown());
  return false;
}

std::size_t Value::choice(std::string_view kind, const std::vector<std::string>& allowed) const {
  const auto found = std::ranges::find(allowed, text());
  if (found == allowed.end()) throw InputError(where(), files::describe_unknown(kind, text(), allowed));
  return static_cast<std::size_t>(found - allowed.begin());
}

std::vector<Value> Value::items() const {
  if (!is_list()) fail("must be a list, not " + shown());
  std::vector<Value> items;
  items.reserve(node_->items.size());
  for (const auto& item : node_->items) items.emplace_back(item, key_, item->line);
  for (const std::array<double, 2>& point : node_->points) {
    DocumentNode pair{.kind = Kind::kList, .file = node_->file};
    for (const double coordinate : point) {
      pair.items.push_back(std::make_shared<const DocumentNode>(
          DocumentNode{.kind = Kind::kScalar, .file = node_->file, .text = fmt::to_string(coordinate)}));
    }
    items.emplace_back(std::make_shared<const DocumentNode>(std::move(pair)), key_, 0);
  }
  return items;
}

std::span<const std::array<double, 2>> Value::packed_points() const { return node_->points; }

std::vector<Value> Value::one_or_more() const { return is_list() ? items() : std::vector{*this}; }

std::vector<Value> Value::tuple(std::size_t size, std::string_view form) const {
  if (!is_list() || node_->items.size() != size) fail("needs " + std::string(form) + ", not " + shown());
  return items();
}

const std::vector<Value>& Value::entries() const {
  if (!is_map() && !is_null()) fail("must be a map of keys and values, not " + shown());
  return node_->entries;
}

std::optional<Value> Value::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Value::key);
  return found == entries().end() ? std::nullopt : std::optional(*found);
}

void Value::allow_keys(const std::vector<std::string>& allowed) const {
  for (const Value& entry : entries()) {
    if (std::ranges::find(allowed, entry.key()) != allowed.end()) continue;
    const std::string before_colon = entry.key().substr(0, entry.key().find(':'));
    if (std::ranges::count(allowed, before_colon) > 0)
      throw InputError(entry.where_key(), "put a space after the colon in '" + entry.key() + "'");
    throw InputError(entry.where_key(), files::describe_unknown("key", entry.key(), allowed));
  }
}

std::optional<Value> Value::one_of(const std::vector<std::string>& keys) const {
  std::optional<Value> found;
  for (const Value& entry : entries()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) continue;
    if (found)
      throw InputError(entry.where_key(), "'" + entry.key() + "' and '" + found->key() + "' cannot both be given");
    found = entry;
  }
  return found;
}

Value Value::without(const std::vector<std::string>& keys) const {
  DocumentNode rest = *node_;
  std::erase_if(rest.entries, [&](const Value& entry) { return std::ranges::count(keys, entry.key()) > 0; });
  return {std::make_shared<const DocumentNode>(std::move(rest)), key_, key_line_};
}

void Value::gather(std::string_view key, std::set<std::string>& texts) const {
  for (const auto& item : node_->items) {
    if (item->kind != Kind::kScalar) Value(item, "", 0).gather(key, texts);
  }
  for (const Value& entry : node_->entries) {
    if (entry.is_scalar() && entry.key() == key) texts.insert(entry.text());
    entry.gather(key, texts);
  }
}

Value Value::followed_by(const Value& later) const {
  if (is_null() || later.is_scalar()) return later;
  DocumentNode both = *node_;
  if (later.is_list()) {
    both = {.kind = Kind::kList, .file = node_->file, .line = node_->line, .items = node_->items};
    if (!is_list()) both.items = {node_};
    both.items.insert(both.items.end(), later.node_->items.begin(), later.node_->items.end());
  }
  for (const Value& entry : later.node_->entries) {
    const std::optional<Value> own = find(entry.key());
    if (!own) {
      both.entries.push_back(entry);
    } else if (key_.empty()) {  // The root, whose sections go on. Within a section, names must differ.
      *std::ranges::find(both.entries, entry.key(), &Value::key) = own->followed_by(entry);
    } else {
      throw InputError(entry.where_key(), "the key '" + entry.key() + "' is given twice");
    }
  }
  return {std::make_shared<const DocumentNode>(std::move(both)), key_, key_line_};
}

}  // namespace strew::scene
