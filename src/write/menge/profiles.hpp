// An agent's properties in Menge, from its asset's `settings` and its own columns.
#pragma once

#include <set>

#include "src/write/crowd/crowd.hpp"

namespace strew::menge {

class Profiles {
 public:
  Profiles(const model::Scene& scene, const crowd::Crowd& crowd);

  /// The name of the person's profile, which it adds if that is new.
  const std::string& name_for(const crowd::Person& person);

  /// The `AgentProfile` elements.
  const std::string& xml() const { return xml_; }

  /// Of the settings and values that Menge cannot take.
  void warn(std::vector<std::string>& warnings) const;

 private:
  using Properties = std::map<std::string, std::map<std::string, std::string>>;  // By element and attribute.

  /// Returns false if Menge has no such property.
  bool set(std::string_view name, std::string_view value, Properties& properties);
  Properties properties_of(const crowd::Person& person, std::size_t class_number);

  const model::Scene* scene_;
  const crowd::Crowd* crowd_;
  std::vector<std::string> layers_;
  std::vector<std::string> assets_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> classes_;  // By layer and `asset_number_of`.
  std::map<std::size_t, std::map<std::string, std::string>> names_;     // By class and the profile's text.
  std::string xml_;
  std::set<std::string> unknown_;
  std::set<std::string> unreadable_;
  std::set<std::string> not_round_;
};

}  // namespace strew::menge
