#include "src/stored/stored_shapes.hpp"

#include <type_traits>

namespace strew {
namespace {

/// Small lists are gathered into writes of this many bytes, and read from reads of as many.
constexpr std::size_t kBufferBytes = 1 << 20;

struct FeatureHead {
  double value = 0;
  double slack = 0;
  std::uint64_t polygons = 0;
  std::uint64_t capsules = 0;
};

class ListWriter {
 public:
  explicit ListWriter(const ArrayWriter& write) : write_(&write) {}

  template <typename Item>
  void add(const std::vector<Item>& items) {
    const std::uint64_t count = items.size();
    add_bytes(std::as_bytes(std::span(&count, 1)));
    if constexpr (std::is_trivially_copyable_v<Item>) {
      add_bytes(std::as_bytes(std::span(items)));
    } else {
      for (const Item& item : items) add(item);
    }
  }

  void flush() {
    (*write_)(buffer_);
    buffer_.clear();
  }

 private:
  void add_bytes(std::span<const std::byte> bytes) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (buffer_.size() + text.size() > kBufferBytes) flush();
    if (text.size() > kBufferBytes) {
      (*write_)(text);
    } else {
      buffer_ += text;
    }
  }

  const ArrayWriter* write_;
  std::string buffer_;
};

class ListReader {
 public:
  ListReader(const ArrayReader& arrays, std::uint64_t start) : arrays_(&arrays), next_(std::min(start, arrays.size)) {}

  /// Returns false if the list is empty, as no stored list is, or is longer than the file.
  template <typename Item>
  bool read(std::vector<Item>& items) {
    std::uint64_t count = 0;
    if (left() < sizeof(count)) return false;
    read_bytes(std::as_writable_bytes(std::span(&count, 1)));
    if (count == 0 || count > left() / sizeof(Item)) return false;
    items.resize(count);
    if constexpr (std::is_trivially_copyable_v<Item>) {
      read_bytes(std::as_writable_bytes(std::span(items)));
      return true;
    } else {
      return std::ranges::all_of(items, [&](Item& item) { return read(item); });
    }
  }

 private:
  std::uint64_t left() const { return arrays_->size - next_; }

  void read_bytes(std::span<std::byte> into) {
    while (!into.empty()) {
      if (unread_.empty()) {
        buffer_.resize(std::min<std::uint64_t>(kBufferBytes, left()));
        arrays_->read(next_, buffer_);
        unread_ = buffer_;
      }
      const std::size_t count = std::min(into.size(), unread_.size());
      std::ranges::copy(unread_.first(count), into.begin());
      into = into.subspan(count);
      unread_ = unread_.subspan(count);
      next_ += count;
    }
  }

  const ArrayReader* arrays_;
  std::uint64_t next_;
  std::vector<std::byte> buffer_;
  std::span<const std::byte> unread_;  // The buffer from `next_` on.
};

template <typename Item>
void store(const std::vector<Item>& items, const ArrayWriter& write) {
  ListWriter writer(write);
  writer.add(items);
  writer.flush();
}

}  // namespace

void store_shapes(const std::vector<model::Capsule>& capsules, const ArrayWriter& write) { store(capsules, write); }
void store_shapes(const std::vector<model::Polygon>& polygons, const ArrayWriter& write) { store(polygons, write); }

void store_shapes(const std::vector<model::Feature>& features, const ArrayWriter& write) {
  std::vector<FeatureHead> heads;
  heads.reserve(features.size());
  for (const auto& [region, value] : features)
    heads.push_back({value, region.slack, region.polygons.size(), region.capsules.size()});
  ListWriter writer(write);
  writer.add(heads);
  for (const auto& [region, value] : features) {
    if (!region.polygons.empty()) writer.add(region.polygons);
    if (!region.capsules.empty()) writer.add(region.capsules);
  }
  writer.flush();
}

bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Capsule>& capsules) {
  return ListReader(arrays, start).read(capsules);
}

bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Polygon>& polygons) {
  return ListReader(arrays, start).read(polygons);
}

bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Feature>& features) {
  ListReader reader(arrays, start);
  std::vector<FeatureHead> heads;
  return reader.read(heads) && std::ranges::all_of(heads, [&](const FeatureHead& head) {
           model::Region& region = features.emplace_back(model::Feature{{{}, {}, head.slack}, head.value}).region;
           return (head.polygons == 0 || reader.read(region.polygons)) &&
                  (head.capsules == 0 || reader.read(region.capsules)) && !region.empty();
         });
}

}  // namespace strew
