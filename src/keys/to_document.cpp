#include "src/keys/to_document.hpp"

#include <fmt/format.h>

#include <set>

#include "kernels/core/members.hpp"
#include "src/document/node.hpp"
#include "src/files/encoding.hpp"
#include "src/files/words.hpp"
#include "src/keys/table.hpp"

namespace strew::keys {
namespace {

using scene::DocumentNode;
using Shared = std::shared_ptr<const DocumentNode>;

template <typename Def>
concept HasTable = requires { Table<Def>::kName; };

/// How many of the members of `Def` a row of the table names.
template <typename Def, typename Member>
constexpr std::size_t kMembersOf = 0;

template <typename Def, typename T>
constexpr std::size_t kMembersOf<Def, T Def::*> = 1;

template <typename Def, typename First, typename Second>
constexpr std::size_t kMembersOf<Def, TwoForms<Def, First, Second>> = 2;

template <typename Def, typename T>
constexpr std::size_t kMembersOf<Def, Omissible<Def, T>> = 2;

template <typename Def>
constexpr bool has_a_key_for_each_member() {
  std::size_t keys = 0;
  for_each_key<Def>([&]<typename Member>(const Key& /*key*/, auto /*type*/, Member /*member*/, auto... /*holder*/) {
    keys += kMembersOf<Def, Member>;
  });
  return !std::is_aggregate_v<Def> || keys == member_count<Def>();
}

template <typename T>
bool is_left_out(const T& value) {
  if constexpr (std::is_same_v<T, bool> || requires { value.has_value(); }) {
    return !value;
  } else if constexpr (requires { value.index(); }) {
    return value.index() == 0;                            // std::monostate.
  } else if constexpr (requires { value.capacity(); }) {  // A string or a vector.
    return value.empty();
  } else {
    return false;
  }
}

/// Makes the node for one place in the scene. Each `of` takes one of the types of the definitions' members.
class NodeMaker {
 public:
  NodeMaker(std::string place, const std::filesystem::path& folder)
      : place_(std::move(place)),
        file_(std::make_shared<const scene::SourceFile>(
            scene::SourceFile{"<" + (place_.empty() ? "scene" : place_) + ">", folder})) {}

  Shared of(const std::string& text) const {
    check_encoding(text);
    return shared({.kind = DocumentNode::Kind::kScalar, .text = text});
  }

  /// The shortest digits that read back as the same number.
  template <typename T>
    requires std::is_arithmetic_v<T>
  Shared of(T number) const {
    return of(fmt::to_string(number));
  }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  Shared of(Enum word) const {
    return of(std::string(kWords<Enum>.all.at(static_cast<std::size_t>(word))));
  }

  Shared of(std::monostate /*nothing*/) const { return shared({}); }

  template <typename T>
  Shared of(const std::optional<T>& value) const {
    return value ? of(*value) : shared({});
  }

  template <typename... T>
  Shared of(const std::variant<T...>& value) const {
    return std::visit([&](const auto& held) { return this->of(held); }, value);
  }

  template <typename T>
  Shared of(const def::Range<T>& range) const {
    return range.min == range.max ? of(range.min) : of(std::array{range.min, range.max});
  }

  Shared of(const def::Ring& points) const { return shared({.kind = DocumentNode::Kind::kList, .points = points}); }

  template <typename T, std::size_t N>
  Shared of(const std::array<T, N>& items) const {
    DocumentNode list{.kind = DocumentNode::Kind::kList};
    for (const T& item : items) list.items.push_back(of(item));
    return shared(std::move(list));
  }

  template <typename T>
  Shared of(const std::vector<T>& items) const {
    DocumentNode list{.kind = DocumentNode::Kind::kList};
    for (const T& item : items)
      list.items.push_back(NodeMaker(fmt::format("{}[{}]", place_, list.items.size()), file_->folder).of(item));
    return shared(std::move(list));
  }

  template <typename T>
  Shared of(const def::Named<T>& entries) const {
    DocumentNode map{.kind = DocumentNode::Kind::kMap};
    std::set<std::string_view> names;
    for (const auto& [name, value] : entries) {
      check_encoding(name);
      if (!names.insert(name).second) throw InputError({file_->name}, "the key '" + name + "' is given twice");
      add_entry(name, value, map);
    }
    return shared(std::move(map));
  }

  Shared of(const std::map<double, std::string>& names) const {
    def::Named<std::string> entries;
    for (const auto& [value, name] : names) entries.emplace_back(fmt::to_string(value), name);
    return of(entries);
  }

  Shared of(const std::vector<def::Share>& shares) const {
    def::Named<std::variant<double, def::Species>> entries;
    for (const def::Share& share : shares) {
      auto& entry = entries.emplace_back(share.name, share.weight.value_or(1)).second;
      if (!share.species) continue;
      def::Species& species = entry.emplace<def::Species>(*share.species);
      if (share.weight && is_left_out(species.weight)) species.weight = *share.weight;
    }
    const bool is_map = std::ranges::any_of(shares, [](const def::Share& one) { return one.weight || one.species; });
    return is_map ? of(entries) : of(files::names_of(shares));
  }

  Shared of(const def::Distance& distance) const { return distance.mode ? map_of(distance) : of(distance.distance); }

  template <HasTable Def>
  Shared of(const Def& definition) const {
    return map_of(definition);
  }

 private:
  template <typename Def>
  Shared map_of(const Def& definition) const {
    static_assert(has_a_key_for_each_member<Def>(), "give each member of the definition a row in src/keys/table.hpp");
    DocumentNode map{.kind = DocumentNode::Kind::kMap};
    for_each_key<Def>([&]<typename Member>([[maybe_unused]] const Key& key, auto /*type*/,
                                           [[maybe_unused]] Member member, auto... /*holder*/) {
      if constexpr (kMembersOf<Def, Member> > 0) this->add_member(std::string(key.name), definition, member, map);
    });
    return shared(std::move(map));
  }

  template <typename Def, typename T>
  void add_member(const std::string& key, const Def& definition, T Def::* member, DocumentNode& map) const {
    if (!is_left_out(definition.*member)) add_entry(key, definition.*member, map);
  }

  template <typename Def, typename First, typename Second>
  void add_member(const std::string& key, const Def& definition, TwoForms<Def, First, Second> both,
                  DocumentNode& map) const {
    if (!is_left_out(definition.*both.first) && !is_left_out(definition.*both.second))
      throw InputError({file_->name}, "the key '" + key + "' is given twice, by the members for both of its forms");
    add_member(key, definition, both.first, map);
    add_member(key, definition, both.second, map);
  }

  template <typename Def, typename T>
  void add_member(const std::string& key, const Def& definition, Omissible<Def, T> own, DocumentNode& map) const {
    if (!(definition.*own.is_left_out)) add_member(key, definition, own.member, map);
  }

  template <typename T>
  void add_entry(const std::string& key, const T& value, DocumentNode& map) const {
    const NodeMaker entry(place_.empty() ? key : place_ + "." + key, file_->folder);
    map.entries.emplace_back(entry.of(value), key, 0);
  }

  void check_encoding(const std::string& text) const {
    if (!files::is_utf8(text)) throw InputError({file_->name}, "has text that is not UTF-8");
  }

  Shared shared(DocumentNode node) const {
    node.file = file_;
    return std::make_shared<const DocumentNode>(std::move(node));
  }

  std::string place_;
  std::shared_ptr<const scene::SourceFile> file_;
};

}  // namespace

scene::Value to_document(const def::Scene& definition, const std::filesystem::path& folder) {
  return {NodeMaker("", folder).of(definition), "", 0};
}

}  // namespace strew::keys
