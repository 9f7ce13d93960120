// Draw boxes: bounds on the pivots of the slots that do not draw from a zone.
#pragma once

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/layer.hpp"

namespace strew {

/// False for sites, tracks, faces and children, which stand in clumps whatever their mean density.
inline bool spreads_evenly(const rules::Slots& slots) {
  return (slots.request == rules::Request::kCount && slots.tracks.empty() && slots.faces.empty()) || slots.in_cells();
}

/// True if every pivot lies in the layer's zones. A packed layer's sites lie in its zone too.
inline bool draws_from_zone(const rules::Slots& slots) { return spreads_evenly(slots) || slots.retries_roam; }

/// Holds every pivot that a site can give. Empty for a site that is nowhere.
inline Box draw_box_of(const rules::Slots& slots, const rules::Site& site) {
  if (site.at.x > rules::kNowhere / 2) return kNoBox;
  return rules::box_about(rules::nearest_ticks(site.at), rules::ticks_beyond(static_cast<float>(slots.jitter)));
}

/// Holds every legal pivot of the children that are around a parent, or on top of it.
STREW_HOST_DEVICE Box draw_box_of(const rules::Layer& layer, const rules::Anchor& parent) {
  const bool on_top = layer.slots.request == rules::Request::kOnTop;
  return rules::box_about(parent.body.at, rules::ticks_beyond(on_top ? outer_radius(layer.footprints, parent.body)
                                                                     : static_cast<float>(layer.slots.max_radius)));
}

/// Calls `visit(box)` for short stretches of the tracks, so that a long diagonal one claims little ground.
template <typename Visit>
void for_each_track_box(const rules::Slots& slots, Visit visit) {
  constexpr double kSlotsPerBox = 8;
  const rules::Tracks& tracks = slots.tracks;
  const double total = tracks.empty() ? 0 : tracks.pieces[tracks.pieces.size - 1].end;
  if (total == 0) return;
  const double longest = total * kSlotsPerBox / (slots.count + 64.0);
  for (const rules::TrackPiece& piece : tracks.pieces) {
    const auto boxes = static_cast<std::uint32_t>((piece.end - piece.start) / longest) + 1;
    const double step = (piece.end - piece.start) / boxes;
    const double bulge = std::min(step * step * std::abs(piece.curvature) / 8, step);  // No less than the sagitta.
    const std::int64_t reach =
        rules::ticks_beyond(static_cast<float>(bulge + tracks.max_push + slots.jitter + tracks.skin));
    const auto about = [&](std::uint32_t i) {
      return rules::box_about(rules::nearest_ticks(rules::point_on(piece, piece.start + i * step).at), reach);
    };
    for (std::uint32_t i = 0; i < boxes; ++i) visit(rules::merged(about(i), about(i + 1)));
  }
}

/// Calls `visit(box, anchor)` for each site that is somewhere, each stretch of a track, or else each parent. It reads
/// the anchors, so a GPU engine needs `bounds_of_draw_boxes` instead.
template <typename Visit>
void for_each_draw_box(const rules::Layer& layer, Visit visit) {
  const rules::Slots& slots = layer.slots;
  for (const rules::Site& site : slots.sites) {
    if (const Box box = draw_box_of(slots, site); !is_empty(box)) visit(box, site.anchor);
  }
  for_each_track_box(slots, [&](const Box& box) { visit(box, rules::kNoAnchor); });
  for (std::uint32_t i = 0; slots.request != rules::Request::kSites && i < slots.anchors.size; ++i)
    visit(draw_box_of(layer, slots.anchors[i]), i);
}

/// The union of the boxes of `for_each_draw_box`.
inline Box bounds_of_draw_boxes(const rules::Layer& layer) {
  const rules::Slots& slots = layer.slots;
  Box all = slots.request == rules::Request::kSites || (slots.anchors.empty() && slots.faces.empty())
                ? kNoBox
                : slots.about_anchors;
  for (const rules::Site& site : slots.sites) all = rules::merged(all, draw_box_of(slots, site));
  for_each_track_box(slots, [&](const Box& box) { all = rules::merged(all, box); });
  return all;
}

}  // namespace strew
