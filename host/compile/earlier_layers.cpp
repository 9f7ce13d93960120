#include "host/compile/earlier_layers.hpp"

#include <cassert>

#include "host/compile/bvh_builder.hpp"
#include "host/compile/in_the_way.hpp"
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
  for (const Bodies& other : others) count += other.bvh.items.size;
  const auto among_others = [&](std::size_t i) -> const rules::Body& {
    const Bodies* other = others.data();
    for (i -= placements.size(); i >= other->bvh.items.size; ++other) i -= other->bvh.items.size;
    return other->bvh.items.data[i];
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

void EarlierLayers::record_parents(std::size_t index, const rules::Layer& layer, std::span<const Placement> placements,
                                   IdLayout ids) {
  Parents& parents = records_[index].parents;
  parents = {.anchors = std::vector<rules::Anchor>(placements.size()),
             .supports = std::vector<rules::Anchor>(layer.slots.supports.empty() ? 0 : placements.size()),
             .yaws = std::vector<rules::Angle>(placements.size()),
             .ids = ids,
             .local = rules::are_local_parents(layer.slots, ids)};
  lineage_.resize(serials_ + placements.size(), rules::kNoBody);
  parallel_chunks(placements.size(), 2048, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const rules::Pose pose = rules::pose_of(layer, placements[i].slot, placements[i].draw, true);
      const std::uint32_t serial = serials_ + static_cast<std::uint32_t>(i);
      parents.anchors[i] = rules::anchor_for_later(layer.slots, pose, static_cast<std::uint32_t>(index), serial);
      parents.yaws[i] = pose.candidate.yaw;
      lineage_[serial] = rules::parent_serial(layer.slots, pose.slot);
      if (const rules::Anchor* support = rules::support_of(layer.slots, pose.slot)) parents.supports[i] = *support;
    }
  });
}

/// True if no layer up to this one will be solved again. Solving one again would need the earlier solids unmerged.
bool EarlierLayers::all_are_final_up_to(std::size_t index) const {
  for (std::size_t i = 0; i <= index; ++i) {
    if (!records_[i].lasting && plan_->localities()[i].needs.any()) return false;
  }
  return true;
}

void EarlierLayers::record_bodies(std::size_t index, const rules::Layer& layer, std::span<const Placement> placements) {
  const Locality& own = plan_->localities()[index];
  Record& record = records_[index];
  record.merged = own.needs.solid && all_are_final_up_to(index);
  if (own.needs.named || !record.merged) record.bodies = index_bodies(layer, placements, {});
  if (!record.merged) return;

  // BVHs of like size are merged, so that neither a query nor the rebuilding grows with the number of layers (Bentley
  // and Saxe, 1980).
  std::vector<Bodies>& solids = own.footprints ? solid_footprints_ : solid_points_;
  std::size_t kept = solids.size();
  for (std::size_t size = placements.size(); kept > 0 && solids[kept - 1].bvh.items.size / 2 <= size;)
    size += solids[--kept].bvh.items.size;
  Bodies joined = own.needs.named && kept == solids.size()
                      ? record.bodies
                      : index_bodies(layer, placements, std::span(solids).subspan(kept));
  solids.resize(kept);
  solids.push_back(std::move(joined));
}

void EarlierLayers::record(std::size_t index, const rules::Layer& layer, std::span<const Placement> placements,
                           IdLayout ids, bool lasting) {
  const Needs needs = plan_->localities()[index].needs;
  Record& record = records_[index];
  assert(!record.lasting && loans_.empty());
  record.lasting = lasting;
  if (!needs.any()) return;
  if (needs.parent) record_parents(index, layer, placements, ids);
  if (needs.solid || needs.named) {
    const std::optional<std::vector<Placement>> few = few_in_the_way(*plan_, index, placements);
    record_bodies(index, layer, few ? *few : placements);
  }
  serials_ += static_cast<std::uint32_t>(placements.size());
  record.end_serial = serials_;
  if (lasting) lasting_bytes_ += placements.size() * bytes_per_record(needs);
}

void EarlierLayers::forget(std::size_t index) {
  assert(!is_lasting(index) && !records_[index].merged);
  records_[index] = {};
  serials_ = std::ranges::max_element(records_, {}, &Record::end_serial)->end_serial;
}

}  // namespace strew::compile
