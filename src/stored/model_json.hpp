// Converts each type of the scene model to and from JSON.
#pragma once

#include <cstring>
#include <nlohmann/json.hpp>

#include "host/model/names.hpp"
#include "src/stored/stored_members.hpp"

namespace strew::stored {

/// Longer lists of capsules, and polygons of more corners, are too large for JSON: it takes ten times their memory.
constexpr std::size_t kMaxCapsulesAsText = 1 << 12;
constexpr std::size_t kMaxCornersAsText = 1 << 16;

inline bool is_large(const std::vector<model::Capsule>& capsules) { return capsules.size() > kMaxCapsulesAsText; }

inline bool is_large(const std::vector<model::Polygon>& polygons) {
  std::size_t corners = 0;
  for (const model::Polygon& polygon : polygons) {
    for (const model::Ring& ring : polygon) corners += ring.size();
  }
  return corners > kMaxCornersAsText;
}

/// Features may be very many, and JSON has no NaN for those without a value.
inline bool is_large(const std::vector<model::Feature>& features) { return !features.empty(); }

/// A large list is left out here, and goes straight to the file of arrays.
template <typename T>
struct ShapeListSerializer {
  static void to_json(nlohmann::json& stored, const std::vector<T>& items) {
    stored = is_large(items) ? nlohmann::json::object() : nlohmann::json::array();
    if (stored.is_object()) return;
    for (const T& item : items) stored.emplace_back(item);
  }

  static void from_json(const nlohmann::json& stored, std::vector<T>& items) {
    items.clear();
    if (stored.contains("start")) return;
    for (const nlohmann::json& item : stored.get_ref<const nlohmann::json::array_t&>()) items.push_back(item.get<T>());
  }
};

}  // namespace strew::stored

namespace nlohmann {

/// Lists of floats, vertices, faces, rims and listed points are stored as they lie in memory.
template <typename T>
  requires std::same_as<T, float> || std::same_as<T, strew::model::Point3> || std::same_as<T, strew::model::Face> ||
           std::same_as<T, strew::model::Rim> || std::same_as<T, strew::model::ListedPoint>
struct adl_serializer<std::vector<T>> {
  static void to_json(json& stored, const std::vector<T>& items) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(items.data());
    stored = json::binary({bytes, bytes + items.size() * sizeof(T)});
  }

  static void from_json(const json& stored, std::vector<T>& items) {
    items.resize(stored.get_binary().size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), stored.get_binary().data(), items.size() * sizeof(T));
  }
};

template <>
struct adl_serializer<std::vector<strew::model::Capsule>> : strew::stored::ShapeListSerializer<strew::model::Capsule> {
};

template <>
struct adl_serializer<std::vector<strew::model::Polygon>> : strew::stored::ShapeListSerializer<strew::model::Polygon> {
};

template <>
struct adl_serializer<std::vector<strew::model::Feature>> {
  static void to_json(json& stored, const std::vector<strew::model::Feature>& features) {
    stored = strew::stored::is_large(features) ? json::object() : json::array();
  }

  static void from_json(const json& /*stored*/, std::vector<strew::model::Feature>& features) { features.clear(); }
};

template <>
struct adl_serializer<strew::model::Point> {
  static void to_json(json& stored, const strew::model::Point& point) { stored = json::array({point.x, point.y}); }
  static void from_json(const json& stored, strew::model::Point& point) { point = {stored.at(0), stored.at(1)}; }
};

template <>
struct adl_serializer<strew::model::Point3> {
  static void to_json(json& stored, const strew::model::Point3& point) {
    stored = json::array({point.x, point.y, point.z});
  }

  static void from_json(const json& stored, strew::model::Point3& point) {
    point = {stored.at(0), stored.at(1), stored.at(2)};
  }
};

template <>
struct adl_serializer<std::optional<strew::model::Point3>> {
  static void to_json(json& stored, const std::optional<strew::model::Point3>& point) {
    stored = point ? json(*point) : json();
  }

  static void from_json(const json& stored, std::optional<strew::model::Point3>& point) {
    point = stored.is_null() ? std::nullopt : std::optional(stored.get<strew::model::Point3>());
  }
};

template <typename T>
struct adl_serializer<strew::model::Range<T>> {
  static void to_json(json& stored, const strew::model::Range<T>& range) {
    stored = json::array({range.min, range.max});
  }
  static void from_json(const json& stored, strew::model::Range<T>& range) { range = {stored.at(0), stored.at(1)}; }
};

template <strew::model::Named Enum>
struct adl_serializer<Enum> {
  static void to_json(json& stored, Enum value) { stored = strew::model::name_of(value); }

  static void from_json(const json& stored, Enum& value) {
    json indices = json::object();
    for (const std::string_view name : names_of(Enum{})) indices.emplace(name, indices.size());
    value = static_cast<Enum>(indices.at(stored.get<std::string>()).get<std::size_t>());
  }
};

template <strew::stored::HasMembers T>
struct adl_serializer<T> {
  static_assert(strew::stored::kListsEachMember<T>,
                "give the new member a key in src/keys/table.hpp, or list it in src/stored/stored_members.hpp");

  static void to_json(json& stored, const T& value) {
    strew::stored::for_each_member<T>([&](std::string_view name, auto member) { stored[name] = value.*member; });
  }

  /// A member that an older folder lacks keeps its default.
  static void from_json(const json& stored, T& value) {
    const auto& entries = stored.get_ref<const json::object_t&>();
    value = {};
    strew::stored::for_each_member<T>([&](std::string_view name, auto member) {
      if (const auto found = entries.find(name); found != entries.end()) found->second.get_to(value.*member);
    });
  }
};

}  // namespace nlohmann
