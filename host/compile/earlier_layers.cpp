#include "host/compile/earlier_layers.hpp"

#include <cassert>

#include "host/compile/bvh_builder.hpp"
#include "host/compile/in_the_way.hpp"
#include "host/compile/residence.hpp"
#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

struct BodyBox {
  rules::Footprints footprints;

  Box operator()(const rules::Body& body) const {
    return rules::box_about(body.at, rules::ticks_beyond(rules::outer_radius(footprints, body)));
  }
};

}  // namespace

EarlierLayers::Bodies EarlierLayers::index_bodies(const rules::Layer& layer, std::span<const Placement> placements,
                                                  std::span<const Bodies> others) const {
  std::size_t count = placements.size();
  std::vector<rules::Span<rules::Body>> lists;
  for (const Bodies& other : others) {
    count += other.bvh.items.size;
    lists.push_back(fetched(store_.get(), other.bvh.items));
  }
  const auto among_others = [&](std::size_t i) -> const rules::Body& {
    const rules::Span<rules::Body>* list = lists.data();
    for (i -= placements.size(); i >= list->size; ++list) i -= list->size;
    return list->data[i];
  };
  const auto place_of = [&](std::size_t i) {
    return rules::box_about(i < placements.size() ? placements[i].at : among_others(i).at, 0);
  };
  const auto body_at = [&](std::size_t i) {
    if (i >= placements.size()) return among_others(i);
    rules::Body body =
        body_for_later(layer, rules::candidate_of_final_draw(layer, placements[i].slot, placements[i].draw));
    body.serial = serials_ + static_cast<std::uint32_t>(i);
    return body;
  };
  Bodies indexed;
  indexed.bvh = build_bvh(indexed.arena, count, place_of, body_at, BodyBox{plan_->footprints()});
  return indexed;
}

void EarlierLayers::lend(std::size_t index, const std::vector<rules::Body>& bodies) {
  assert(!is_lasting(index));
  Bodies& loan = loans_[index] = {};
  loan.bvh = build_bvh(loan.arena, bodies, BodyBox{plan_->footprints()});
}

const EarlierLayers::Bodies& EarlierLayers::bodies_of(std::size_t index) const {
  const auto loan = loans_.find(index);
  return loan == loans_.end() ? records_[index].bodies : loan->second;
}

rules::Bvh<rules::Body> EarlierLayers::named(std::size_t index, Arena& arena) const {
  arena.share(bodies_of(index).arena);
  return bodies_of(index).bvh;
}

std::vector<rules::Bvh<rules::Body>> EarlierLayers::solids_for(std::size_t index, Arena& arena,
                                                               bool only_lasting) const {
  const model::Scene& scene = plan_->scene();
  std::vector<rules::Bvh<rules::Body>> bvhs;
  if (!scene.layers[index].collides) return bvhs;
  const auto add = [&](const Bodies& bodies) {
    arena.share(bodies.arena);
    bvhs.push_back(bodies.bvh);
  };
  std::ranges::for_each(solid_footprints_, add);
  if (plan_->localities()[index].footprints) std::ranges::for_each(solid_points_, add);
  for (std::size_t i = 0; i < index; ++i) {
    if (records_[i].merged || (only_lasting && !records_[i].lasting)) continue;
    if (can_collide(scene, plan_->localities(), index, i)) add(bodies_of(i));
  }
  return bvhs;
}

EarlierLayers::Parents EarlierLayers::make_parents(std::size_t index, const rules::Layer& layer,
                                                   std::span<const Placement> placements) const {
  std::vector<rules::Anchor> anchors(placements.size());
  std::vector<rules::Anchor> supports(layer.slots.supports.empty() ? 0 : placements.size());
  std::vector<rules::Angle> yaws(placements.size());
  std::vector<std::uint32_t> serials(placements.size());
  const rules::ParentArrays arrays{anchors.data(), supports.data(), yaws.data(), serials.data()};
  parallel_chunks(placements.size(), 2048, [&](std::size_t begin, std::size_t end) {
    for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
      arrays.set(i, layer.slots, rules::pose_of(layer, placements[i].slot, placements[i].draw, true),
                 static_cast<std::uint32_t>(index), serials_ + i);
    }
  });
  Parents parents;
  parents.list = {parents.arena.keep(std::move(anchors)),
                  parents.arena.keep(std::move(supports)),
                  parents.arena.keep(std::move(yaws)),
                  {serials_, parents.arena.keep(std::move(serials))}};
  return parents;
}

ParentList EarlierLayers::parents_on_host(std::size_t index) const {
  const ParentList& list = records_[index].parents.list;
  DeviceStore* store = store_.get();
  return {fetched(store, list.anchors), fetched(store, list.supports), fetched(store, list.yaws), {}};
}

std::vector<Lineage> EarlierLayers::lineages() const {
  std::vector<Lineage> pieces;
  for (const Record& record : records_) {
    if (!record.parents.list.anchors.empty()) pieces.push_back(record.parents.list.lineage);
  }
  return pieces;
}

std::vector<std::uint32_t> EarlierLayers::lineage() const {
  std::vector<std::uint32_t> all;
  for (const Lineage& piece : lineages()) {
    all.resize(std::max<std::size_t>(all.size(), piece.end_serial()), rules::kNoBody);
    std::ranges::copy(fetched(store_.get(), piece.parents), all.begin() + piece.first_serial);
  }
  return all;
}

void EarlierLayers::fetch_lasting_bodies() const {
  if (!store_) return;
  const auto fetch = [&](const Bodies& bodies) { fetched(store_.get(), bodies.bvh); };
  for (const Record& record : records_) {
    if (record.lasting) fetch(record.bodies);
  }
  std::ranges::for_each(solid_footprints_, fetch);
  std::ranges::for_each(solid_points_, fetch);
}

/// True if no layer before this one will be solved again. Solving one again would need the earlier solids unmerged.
bool EarlierLayers::all_are_final_before(std::size_t index) const {
  for (std::size_t i = 0; i < index; ++i) {
    if (!records_[i].lasting && plan_->localities()[i].needs.any()) return false;
  }
  return true;
}

/// `index_with(others)` indexes the layer's `count` bodies together with others. Nothing changes if it throws.
template <typename IndexBodies>
void EarlierLayers::add_record(std::size_t index, const rules::Layer& layer, std::size_t count, Record record,
                               IndexBodies index_with) {
  assert(!records_[index].lasting && loans_.empty());
  const Locality& own = plan_->localities()[index];
  record.parents.local = rules::are_local_parents(layer.slots, record.parents.ids);
  record.merged = own.needs.solid && record.lasting && all_are_final_before(index);
  if (own.needs.named || (own.needs.solid && !record.merged)) record.bodies = index_with({});
  if (record.merged) {
    // BVHs of like size are merged, so that neither a query nor the rebuilding grows with the number of layers
    // (Bentley and Saxe, 1980).
    std::vector<Bodies>& solids = own.footprints ? solid_footprints_ : solid_points_;
    std::size_t kept = solids.size();
    for (std::size_t size = count; kept > 0 && solids[kept - 1].bvh.items.size / 2 <= size;)
      size += solids[--kept].bvh.items.size;
    Bodies joined =
        own.needs.named && kept == solids.size() ? record.bodies : index_with(std::span(solids).subspan(kept));
    solids.resize(kept);
    solids.push_back(std::move(joined));
  }
  records_[index] = std::move(record);
}

void EarlierLayers::count_record(std::size_t index, std::size_t placements) {
  const Needs needs = plan_->localities()[index].needs;
  if (!needs.any()) return;
  serials_ += static_cast<std::uint32_t>(placements);
  records_[index].end_serial = serials_;
  if (is_lasting(index)) lasting_bytes_ += placements * bytes_per_record(needs);
}

void EarlierLayers::record(std::size_t index, const rules::Layer& layer, std::span<const Placement> placements,
                           IdLayout ids, bool lasting) {
  const Needs needs = plan_->localities()[index].needs;
  Record record{.lasting = lasting};
  if (needs.parent) record.parents = make_parents(index, layer, placements);
  record.parents.ids = ids;
  const std::optional<std::vector<Placement>> few =
      needs.solid ? few_in_the_way(*plan_, index, placements) : std::nullopt;
  const std::span<const Placement> indexed = few ? *few : placements;
  add_record(index, layer, indexed.size(), std::move(record),
             [&](std::span<const Bodies> others) { return index_bodies(layer, indexed, others); });
  count_record(index, placements.size());
}

void EarlierLayers::record(std::size_t index, const rules::Layer& layer, DevicePlacements& placements, IdLayout ids,
                           bool lasting) {
  store_ = placements.store();
  Record record{.lasting = lasting};
  if (plan_->localities()[index].needs.parent)
    record.parents.list = keep_in(record.parents.arena, placements.make_parents(index, serials_));
  record.parents.ids = ids;
  add_record(index, layer, placements.size(), std::move(record), [&](std::span<const Bodies> others) {
    std::vector<rules::Span<rules::Body>> lists;
    for (const Bodies& other : others) lists.push_back(other.bvh.items);
    Bodies indexed;
    indexed.bvh = keep_in(indexed.arena, placements.index_bodies(serials_, lists));
    return indexed;
  });
  count_record(index, placements.size());
}

void EarlierLayers::forget(std::size_t index) {
  assert(!is_lasting(index) && !records_[index].merged);
  records_[index] = {};
  serials_ = std::ranges::max_element(records_, {}, &Record::end_serial)->end_serial;
}

}  // namespace strew::compile
