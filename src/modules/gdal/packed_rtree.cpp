#include "src/modules/gdal/packed_rtree.hpp"

#include <bit>
#include <cmath>
#include <span>
#include <utility>

namespace strew::gdal {
namespace {

/// SQLite's node size for two dimensions: a node is 4 bytes and then cells of 24.
constexpr std::size_t kNodeCells = 51;
constexpr std::size_t kNodeBytes = 4 + 24 * kNodeCells;

constexpr std::size_t kBatchCells = 8192 * kNodeCells;
constexpr std::size_t kStatementBytes = 1 << 14;

/// The extension and its triggers, as version 1.2 of the GeoPackage standard has them.
std::vector<std::string> declarations() {
  const std::string has_point = "(NEW.geom NOTNULL AND NOT ST_IsEmpty(NEW.geom))";
  const std::string has_none = "(NEW.geom ISNULL OR ST_IsEmpty(NEW.geom))";
  const std::string put =
      "INSERT OR REPLACE INTO rtree_placements_geom VALUES "
      "(NEW.fid, ST_MinX(NEW.geom), ST_MaxX(NEW.geom), ST_MinY(NEW.geom), ST_MaxY(NEW.geom));";
  const std::string drop = "DELETE FROM rtree_placements_geom WHERE id = OLD.fid;";
  const auto trigger = [](const std::string& name, const std::string& event, const std::string& condition,
                          const std::string& action) {
    return "CREATE TRIGGER rtree_placements_geom_" + name + " AFTER " + event + " ON placements WHEN " + condition +
           " BEGIN " + action + " END";
  };
  const std::string table =
      "CREATE TABLE IF NOT EXISTS gpkg_extensions (table_name TEXT,column_name TEXT,extension_name TEXT NOT NULL,"
      "definition TEXT NOT NULL,scope TEXT NOT NULL,CONSTRAINT ge_tce UNIQUE (table_name, column_name, "
      "extension_name))";
  const std::string extension =
      "INSERT INTO gpkg_extensions VALUES ('placements', 'geom', 'gpkg_rtree_index', "
      "'http://www.geopackage.org/spec120/#extension_rtree', 'write-only')";
  return {table,
          extension,
          trigger("insert", "INSERT", has_point, put),
          trigger("update1", "UPDATE OF geom", "OLD.fid = NEW.fid AND " + has_point, put),
          trigger("update2", "UPDATE OF geom", "OLD.fid = NEW.fid AND " + has_none, drop),
          trigger("update3", "UPDATE", "OLD.fid != NEW.fid AND " + has_point, drop + " " + put),
          trigger("update4", "UPDATE", "OLD.fid != NEW.fid AND " + has_none,
                  "DELETE FROM rtree_placements_geom WHERE id IN (OLD.fid, NEW.fid);"),
          trigger("delete", "DELETE", "OLD.geom NOT NULL", drop)};
}

float float_at_most(double value) {
  const auto nearest = static_cast<float>(value);
  return static_cast<double>(nearest) > value ? std::nextafter(nearest, -std::numeric_limits<float>::infinity())
                                              : nearest;
}

/// Appends a number's lowest `bytes` bytes in big-endian hexadecimal.
void append_hex(std::string& text, std::uint64_t number, int bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  for (int shift = 8 * bytes - 4; shift >= 0; shift -= 4) text += kDigits[(number >> shift) % 16];
}

/// Gathers rows of two values into long statements.
class Inserts {
 public:
  Inserts(const PackedRtree::Execute& execute, const std::string& table)
      : execute_(&execute), start_("INSERT OR REPLACE INTO rtree_placements_geom_" + table + " VALUES ") {}

  void add(std::uint64_t key, const std::string& value) {
    sql_.append(sql_.empty() ? std::string_view(start_) : ",");
    sql_.append("(").append(std::to_string(key)).append(",").append(value).append(")");
    if (sql_.size() > kStatementBytes) flush();
  }

  void flush() {
    if (!sql_.empty()) (*execute_)(sql_);
    sql_.clear();
  }

 private:
  const PackedRtree::Execute* execute_;
  std::string start_;
  std::string sql_;
};

}  // namespace

PackedRtree::PackedRtree(Execute execute) : execute_(std::move(execute)) {
  execute_("CREATE VIRTUAL TABLE \"rtree_placements_geom\" USING rtree(id, minx, maxx, miny, maxy)");
}

void PackedRtree::add(model::Point point) {
  levels_[0].push_back(
      {++points_,
       {float_at_most(point.x), -float_at_most(-point.x), float_at_most(point.y), -float_at_most(-point.y)}});
  for (std::size_t level = 0; levels_[level].size() >= kBatchCells; ++level) raise(level);
}

void PackedRtree::finish() {
  for (std::size_t level = 0; level + 1 < levels_.size() || levels_[level].size() > kNodeCells; ++level) raise(level);
  write_nodes(levels_.size() - 1, true);
  for (const std::string& sql : declarations()) execute_(sql);
}

void PackedRtree::raise(std::size_t level) {
  const std::vector<Cell> nodes = write_nodes(level, false);
  levels_.resize(std::max(levels_.size(), level + 2));
  levels_[level + 1].insert(levels_[level + 1].end(), nodes.begin(), nodes.end());
}

std::vector<PackedRtree::Cell> PackedRtree::write_nodes(std::size_t level, bool as_root) {
  const std::span<Cell> cells(levels_[level]);
  const auto part = [&](std::size_t first, std::size_t max) {
    return cells.subspan(first, std::min(max, cells.size() - first));
  };
  const auto along = [](std::size_t axis) {
    return [axis](const Cell& cell) { return std::pair(cell.box[2 * axis] + cell.box[2 * axis + 1], cell.id); };
  };
  const std::size_t strip =
      kNodeCells * (1 + static_cast<std::size_t>(std::sqrt(static_cast<double>(cells.size()) / kNodeCells)));
  std::ranges::sort(cells, {}, along(0));
  for (std::size_t first = 0; first < cells.size(); first += strip) std::ranges::sort(part(first, strip), {}, along(1));

  std::vector<Cell> nodes;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> homes;  // Each cell's id, and its node's.
  homes.reserve(cells.size());
  Inserts blobs(execute_, "node");
  for (std::size_t first = 0; first < cells.size(); first += kNodeCells) {
    const std::span<const Cell> own = part(first, kNodeCells);
    Cell node{as_root ? 1 : ++nodes_, own[0].box};
    std::string blob = "X'";
    append_hex(blob, as_root ? level : 0, 2);
    append_hex(blob, own.size(), 2);
    for (const Cell& cell : own) {
      append_hex(blob, cell.id, 8);
      for (const float edge : cell.box) append_hex(blob, std::bit_cast<std::uint32_t>(edge), 4);
      node.box = {std::min(node.box[0], cell.box[0]), std::max(node.box[1], cell.box[1]),
                  std::min(node.box[2], cell.box[2]), std::max(node.box[3], cell.box[3])};
      homes.emplace_back(cell.id, node.id);
    }
    blob.resize(2 + 2 * kNodeBytes, '0');
    blobs.add(node.id, blob + "'");
    nodes.push_back(node);
  }
  blobs.flush();
  levels_[level].clear();

  std::ranges::sort(homes);  // SQLite appends much faster than it inserts.
  Inserts links(execute_, level == 0 ? "rowid" : "parent");
  for (const auto& [id, node] : homes) links.add(id, std::to_string(node));
  links.flush();
  return nodes;
}

}  // namespace strew::gdal
