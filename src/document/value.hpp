// A scene document: the tree of values that YAML text and a program's structs both become. Each value knows its place,
// and its typed accessors word their own errors.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "host/error.hpp"

namespace strew::scene {

using PathObserver = std::function<void(const std::filesystem::path&)>;

struct SourceFile {
  std::string name;              // For messages.
  std::filesystem::path folder;  // Its paths start here.
  PathObserver on_path{};        // If set, is told of each of them that is used.
};

/// What the files of one scene add up to so far, for the limits.
struct DocumentSize {
  std::size_t values = 0;  // With aliases written out. Long text counts as several.
  std::size_t merged = 0;  // Entries that merge keys have copied.
};

struct DocumentNode;

/// A node, and the key that it stands under. Every accessor throws InputError with the file and line.
class Value {
 public:
  Value(std::shared_ptr<const DocumentNode> node, std::string key, int key_line);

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

  /// The items of a list that holds its pairs of numbers packed. Empty for any other value.
  std::span<const std::array<double, 2>> packed_points() const;

  /// The list's items, or the value alone if it is no list.
  std::vector<Value> one_or_more() const;

  /// A list of exactly so many, whose form an error shows.
  std::vector<Value> tuple(std::size_t size, std::string_view form) const;

  /// The map's entries, in order. An empty value counts as an empty map.
  const std::vector<Value>& entries() const;
  std::optional<Value> find(std::string_view key) const;

  /// The entry under `key`, where a single value may stand in for the map and so has no entries.
  std::optional<Value> option(std::string_view key) const { return is_map() ? find(key) : std::nullopt; }

  void allow_keys(const std::vector<std::string>& allowed) const;

  /// The one entry among these keys, if any. Two are an error.
  std::optional<Value> one_of(const std::vector<std::string>& keys) const;

  /// The map without these keys.
  Value without(const std::vector<std::string>& keys) const;

  /// Adds the text of every single value that stands under `key`, at any depth.
  void gather(std::string_view key, std::set<std::string>& texts) const;

  /// The entries of both maps. Where both have a key, lists are joined, maps get the entries of both, and any other
  /// value is `later`'s.
  Value followed_by(const Value& later) const;

  /// The value as JSON text, which reads back as the same values.
  std::string to_json() const;

 private:
  void write_json(int depth, std::string& out) const;
  std::string shown() const;

  std::shared_ptr<const DocumentNode> node_;
  std::string key_;
  int key_line_;
};

}  // namespace strew::scene
