// A YAML document as a tree that knows its lines, with merge keys applied and typed access that words its own errors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "host/error.hpp"

namespace strew::scene {

struct SourceFile {
  std::string name;              // For messages.
  std::filesystem::path folder;  // Its paths start here.
};

/// What the files of one scene add up to so far, for the limits.
struct DocumentSize {
  std::size_t values = 0;  // With aliases written out. Long text counts as several.
  std::size_t merged = 0;  // Entries that merge keys have copied.
};

struct YamlNode;

/// A node, and the key that it stands under. Every accessor throws InputError with the file and line.
class Value {
 public:
  Value(std::shared_ptr<const YamlNode> node, std::string key, int key_line);

  /// `text` is decoded.
  static Value parse(std::string text, SourceFile file, DocumentSize& size);

  bool is_null() const;
  bool is_scalar() const;
  bool is_list() const;
  bool is_map() const;

  const std::string& key() const { return key_; }
  Location where() const;
  Location where_key() const;

  /// The message follows the key: "'count' " + cause.
  [[noreturn]] void fail(const std::string& cause) const;

  const std::string& text() const;
  std::filesystem::path path() const;
  double number() const;
  std::uint64_t whole_number() const;
  bool boolean() const;

  /// The index of its text among `allowed`.
  std::size_t choice(std::string_view kind, const std::vector<std::string>& allowed) const;

  std::vector<Value> items() const;

  /// Its items, or itself alone if it is no list.
  std::vector<Value> one_or_more() const;

  /// A list of exactly so many, whose form an error shows.
  std::vector<Value> tuple(std::size_t size, std::string_view form) const;

  /// In order. An empty value counts as an empty map.
  const std::vector<Value>& entries() const;
  std::optional<Value> find(std::string_view key) const;

  /// The same where a single value may stand in for the map.
  std::optional<Value> option(std::string_view key) const { return is_map() ? find(key) : std::nullopt; }

  void allow_keys(const std::vector<std::string>& allowed) const;

  /// The one entry among these keys, if any. Two are an error.
  std::optional<Value> one_of(const std::vector<std::string>& keys) const;

 private:
  std::string shown() const;

  std::shared_ptr<const YamlNode> node_;
  std::string key_;
  int key_line_;
};

}  // namespace strew::scene
