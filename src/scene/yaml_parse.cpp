#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "src/files/words.hpp"
#include "src/scene/yaml_node.hpp"

namespace strew::scene {
namespace {

using Kind = YamlNode::Kind;
using Shared = std::shared_ptr<const YamlNode>;

constexpr std::size_t kDeepest = 64;
constexpr std::size_t kMostNodes = 20'000'000;

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(SourceFile file) : file_(std::make_shared<const SourceFile>(std::move(file))) {}

  Shared root() const { return root_ ? root_ : make(Kind::kNull, {}); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(make(Kind::kNull, mark), anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) fail(mark.line + 1, "an alias lies inside its own anchor");
    add(anchors_[anchor], YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!files::is_utf8(text)) fail(mark.line + 1, "this text is not UTF-8; save the file as UTF-8");
    const std::shared_ptr<YamlNode> node = make(Kind::kScalar, mark);
    node->text = text;
    add(node, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::kList, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::kMap, mark, anchor);
  }

  void OnSequenceEnd() override { close(); }

  void OnMapEnd() override {
    pair_up(*open_.back().first);
    close();
  }

 private:
  [[noreturn]] void fail(int line, const std::string& cause) const { throw InputError({file_->name, line}, cause); }

  std::shared_ptr<YamlNode> make(Kind kind, const YAML::Mark& mark) const {
    auto node = std::make_shared<YamlNode>();
    node->kind = kind;
    node->file = file_;
    node->line = mark.line + 1;
    return node;
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kDeepest) fail(mark.line + 1, "nests more than 64 deep");
    open_.emplace_back(make(kind, mark), anchor);
  }

  void close() {
    const auto [node, anchor] = open_.back();
    open_.pop_back();
    add(node, anchor);
  }

  void add(const Shared& node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (root_ && node->kind != Kind::kNull) fail(node->line, "a second document starts here; a scene is one");
      if (!root_) root_ = node;
      return;
    }
    YamlNode& parent = *open_.back().first;
    parent.items.push_back(node);
    parent.weight += node->weight;
    if (parent.weight > kMostNodes) fail(parent.line, "has over 20 million values once its aliases are written out");
  }

  /// Turns a map's alternating items into entries. Its own keys beat merged ones, and earlier merges later ones.
  void pair_up(YamlNode& map) const {
    std::set<std::string> keys;
    std::vector<Value> merges;
    for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
      const YamlNode& key = *map.items[i];
      if (key.kind != Kind::kScalar) fail(key.line, "a key must be plain text; put quotes round it");
      if (key.text != "<<" && !keys.insert(key.text).second)
        fail(key.line, "the key '" + key.text + "' is given twice");
      (key.text == "<<" ? merges : map.entries).emplace_back(map.items[i + 1], key.text, key.line);
    }
    for (const Value& merge : merges) {
      for (const Value& source : merge.one_or_more()) {
        std::ranges::copy_if(source.entries(), std::back_inserter(map.entries),
                             [&](const Value& entry) { return keys.insert(entry.key()).second; });
      }
    }
    map.items.clear();
  }

  std::shared_ptr<const SourceFile> file_;
  std::vector<std::pair<std::shared_ptr<YamlNode>, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Shared> anchors_;
  Shared root_;
};

/// JSON writes a character beyond 16 bits as two escapes, which YAML does not take. This makes them its one.
std::string join_surrogates(std::string text) {
  if (!files::trimmed(text).starts_with('{')) return text;
  const auto half_at = [&](std::size_t at, unsigned first) {
    unsigned code = 0;
    if (at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0)
      std::from_chars(&text[at + 2], &text[at + 6], code, 16);
    return code - first;
  };
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const unsigned high = half_at(at, 0xD800);
    const unsigned low = half_at(at + 6, 0xDC00);
    if (high < 0x400 && low < 0x400) text.replace(at, 12, fmt::format("\\U{:08x}", 0x10000 + (high << 10) + low));
  }
  return text;
}

}  // namespace

Value Value::parse(std::string_view text, SourceFile file) {
  const std::string name = file.name;
  TreeBuilder builder(std::move(file));
  std::istringstream stream(join_surrogates(std::string(text)));
  try {
    YAML::Parser parser(stream);
    // Two at most: a stray token can yield empty documents without end.
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    throw InputError({name, error.mark.line + 1}, "is not valid YAML: " + error.msg);
  }
  return {builder.root(), "", 1};
}

}  // namespace strew::scene
