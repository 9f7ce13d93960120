#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <set>
#include <sstream>

#include "src/document/node.hpp"
#include "src/document/yaml_text.hpp"
#include "src/files/encoding.hpp"
#include "src/files/nesting.hpp"

namespace strew::scene {
namespace {

using Kind = DocumentNode::Kind;
using Shared = std::shared_ptr<const DocumentNode>;

constexpr std::size_t kMaxValues = 20'000'000;
constexpr std::size_t kBytesPerValue = 32;
constexpr int kMaxDocuments = 100;  // A scene is one document, but empty documents may follow it.
constexpr std::size_t kMaxMerged = 1'000'000;

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(SourceFile file, DocumentSize& size)
      : file_(std::make_shared<const SourceFile>(std::move(file))), size_(&size) {}

  Shared root() const { return root_ ? root_ : make(Kind::kNull, {}); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The parser makes empty documents of a stray token without end, and never gets to what follows it.
    if (++documents_ > kMaxDocuments)
      fail(mark.line + 1, "is not valid YAML: something stray follows the end of the scene");
  }

  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add_whole(make(Kind::kNull, mark), mark, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) fail(mark.line + 1, "an alias lies inside its own anchor");
    add_whole(anchors_[anchor], mark, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!files::is_utf8(text))
      fail(mark.line + 1, "an escape in this text gives no character; write the character itself");
    const std::shared_ptr<DocumentNode> node = make(Kind::kScalar, mark);
    node->text = text;
    node->weight += text.size() / kBytesPerValue;
    add_whole(node, mark, anchor);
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

  std::shared_ptr<DocumentNode> make(Kind kind, const YAML::Mark& mark) const {
    auto node = std::make_shared<DocumentNode>();
    node->kind = kind;
    node->file = file_;
    node->line = mark.line + 1;
    return node;
  }

  void count(const DocumentNode& node, const YAML::Mark& mark) {
    if (open_.size() + node.depth > files::kDeepest) fail(mark.line + 1, files::kTooDeep);
    size_->values += node.weight;
    if (size_->values > kMaxValues)
      fail(mark.line + 1, "the scene has over 20 million values once its aliases are written out");
  }

  void add_whole(const Shared& node, const YAML::Mark& mark, YAML::anchor_t anchor) {
    count(*node, mark);
    add(node, anchor);
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    const std::shared_ptr<DocumentNode> node = make(kind, mark);
    node->depth = 1;
    count(*node, mark);
    open_.emplace_back(node, anchor);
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
    DocumentNode& parent = *open_.back().first;
    parent.items.push_back(node);
    parent.weight += node->weight;
    parent.depth = std::max(parent.depth, node->depth + 1);
  }

  /// Turns a map's alternating items into entries. The map's own keys beat merged keys, and earlier merges beat later
  /// merges.
  void pair_up(DocumentNode& map) const {
    assert(map.kind == Kind::kMap);
    std::set<std::string> keys;
    std::vector<Value> merges;
    for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
      const DocumentNode& key = *map.items[i];
      if (key.kind != Kind::kScalar) fail(key.line, "a key must be plain text; put quotes round it");
      if (key.text != "<<" && !keys.insert(key.text).second)
        fail(key.line, "the key '" + key.text + "' is given twice");
      (key.text == "<<" ? merges : map.entries).emplace_back(map.items[i + 1], key.text, key.line);
    }
    for (const Value& merge : merges) {
      for (const Value& source : merge.one_or_more()) {
        size_->merged += source.entries().size();
        if (size_->merged > kMaxMerged) fail(merge.where_key().line, "merge keys copy over a million entries");
        std::ranges::copy_if(source.entries(), std::back_inserter(map.entries),
                             [&](const Value& entry) { return keys.insert(entry.key()).second; });
      }
    }
    map.items.clear();
  }

  std::shared_ptr<const SourceFile> file_;
  DocumentSize* size_;
  std::vector<std::pair<std::shared_ptr<DocumentNode>, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Shared> anchors_;
  Shared root_;
  int documents_ = 0;
};

}  // namespace

Value Value::parse(std::string text, SourceFile file, DocumentSize& size) {
  const std::string name = file.name;
  if (files::check_nesting(text, name) > kMaxValues) throw InputError({name}, "has over 20 million values");
  TreeBuilder builder(std::move(file), size);
  std::istringstream stream(for_yaml_parser(std::move(text)));
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    explain_fault(stream.view(), {name, error.mark.line + 1});
    throw InputError({name, error.mark.line + 1}, "is not valid YAML: " + error.msg);
  }
  return {builder.root(), "", 1};
}

}  // namespace strew::scene
