#include "src/stored/stored_request.hpp"

#include <utility>

namespace strew {
namespace {

// Each kind has `flatten`, and `take`, which removes from the record the lists that it uses.

void flatten(const model::CountRequest& request, StoredRequest& stored) {
  stored.count = request.count;
  stored.packed = request.packed;
}

void take(const StoredRequest& stored, model::CountRequest& request) { request = {stored.count, stored.packed}; }

void flatten(const model::DensityRequest& request, StoredRequest& stored) {
  stored.density = request.density;
  stored.density_field = request.field;
}

void take(const StoredRequest& stored, model::DensityRequest& request) {
  request = {stored.density, stored.density_field};
}

void flatten(const model::FillRequest& /*request*/, StoredRequest& /*stored*/) {}

void take(StoredRequest& /*stored*/, model::FillRequest& /*request*/) {}

void flatten_children(const model::Children& children, StoredRequest& stored) {
  stored.parents = {children.parent};
  stored.count = children.count;
  stored.is_total = children.is_total;
  stored.has_each = children.each.has_value();
  if (children.each) stored.each = *children.each;
}

model::Children take_children(StoredRequest& stored) {
  const model::Children children{stored.parents.back(), stored.count, stored.is_total,
                                 stored.has_each ? std::optional(stored.each) : std::nullopt};
  stored.parents.pop_back();
  return children;
}

void flatten(const model::AroundRequest& request, StoredRequest& stored) {
  flatten_children(request, stored);
  stored.radius = request.radius;
  stored.inherits_zone = request.inherits_zone;
  stored.angle = request.angle;
  stored.in_sight = request.in_sight;
}

void take(StoredRequest& stored, model::AroundRequest& request) {
  request = {take_children(stored), stored.radius, stored.inherits_zone, stored.angle, stored.in_sight};
}

void flatten(const model::OnTopRequest& request, StoredRequest& stored) { flatten_children(request, stored); }

void take(StoredRequest& stored, model::OnTopRequest& request) { request = {take_children(stored)}; }

void flatten(const model::SeatsRequest& request, StoredRequest& stored) {
  stored.parents = request.tables;
  if (!request.occupants) return;
  stored.has_guests = true;
  stored.guests = request.occupants->guests;
  stored.extras = request.occupants->extras;
}

void take(StoredRequest& stored, model::SeatsRequest& request) {
  request.tables = std::exchange(stored.parents, {});
  if (stored.has_guests) request.occupants = {std::exchange(stored.guests, {}), std::exchange(stored.extras, {})};
}

void flatten(const model::ListedRequest& request, StoredRequest& stored) {
  stored.points = request.points;
  stored.point_floors = request.floors;
  stored.extras = request.extras;
  stored.jitter = request.jitter;
}

void take(StoredRequest& stored, model::ListedRequest& request) {
  request = {std::exchange(stored.points, {}), std::exchange(stored.point_floors, {}), std::exchange(stored.extras, {}),
             stored.jitter};
}

void flatten(const model::GridRequest& request, StoredRequest& stored) {
  stored.lattice = {request.origin, request.step, request.shape, request.rotation};
  stored.jitter = request.jitter;
}

void take(const StoredRequest& stored, model::GridRequest& request) {
  const StoredLattice& lattice = stored.lattice;
  request = {lattice.origin, lattice.step, lattice.shape, lattice.rotation, stored.jitter};
}

void flatten(const model::LatticeRequest& request, StoredRequest& stored) {
  stored.lattice = {request.origin, request.step, {}, request.rotation, request.plots, request.has_origin};
  stored.jitter = request.jitter;
  stored.is_total = request.count.has_value();
  if (request.count) stored.count = *request.count;
}

void take(StoredRequest& stored, model::LatticeRequest& request) {
  StoredLattice& lattice = stored.lattice;
  request = {lattice.origin,
             lattice.step,
             lattice.rotation,
             stored.jitter,
             stored.is_total ? std::optional(stored.count) : std::nullopt,
             std::move(lattice.plots),
             lattice.has_origin};
}

void flatten(const model::AlongRequest& request, StoredRequest& stored) {
  stored.along = static_cast<const model::Along&>(request);
  stored.count = request.count;
  stored.jitter = request.jitter;
}

void take(StoredRequest& stored, model::AlongRequest& request) {
  request = {std::move(stored.along), stored.count, stored.jitter, {}};
}

void flatten(const model::FacesRequest& request, StoredRequest& stored) {
  flatten(request.dense, stored);
  stored.is_total = request.count.has_value();
  if (request.count) stored.count = *request.count;
  stored.fills = request.fills;
  stored.outline = request.outline;
}

void take(StoredRequest& stored, model::FacesRequest& request) {
  request = {stored.is_total ? std::optional(stored.count) : std::nullopt, {}, stored.fills, std::move(stored.outline)};
  take(stored, request.dense);
}

}  // namespace

StoredRequest store_request(const model::Request& request) {
  StoredRequest stored;
  stored.request = model::traits_of(request).key;
  std::visit([&](const auto& kind) { flatten(kind, stored); }, request);
  return stored;
}

std::optional<model::Request> restore_request(StoredRequest stored) {
  std::optional<model::Request> request = model::request_named(stored.request);
  if (!request || (model::traits_of(*request).origin == model::Origin::kParents && stored.parents.empty()))
    return std::nullopt;
  std::visit([&](auto& kind) { take(stored, kind); }, *request);
  if (!stored.parents.empty() || !stored.points.empty() || !stored.guests.empty()) return std::nullopt;
  return request;
}

}  // namespace strew
