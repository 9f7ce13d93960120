// The verifier's own reading of each kind of request.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// What a layer's rows and refusals must add up to.
struct Quota {
  model::Range<std::uint64_t> count{0, ~std::uint64_t{0}};
  bool per_parent = false;    // `count` follows the number of parents, which a window leaves unknown.
  bool exact_shares = false;  // Each asset is requested in proportion to its weight, to within one.
  bool may_refuse = true;
};

/// `parents` is the number placed in the layer's first parent layer.
Quota quota_of(const model::Layer& layer, std::uint64_t parents);

/// True if the child is where its layer puts a child of this parent.
bool suits_parent(const World& world, const Placed& child, const Placed& parent);

/// False if the layer gives or generates points, and the object is not within `jitter` of its own.
bool is_at_its_site(const World& world, const Placed& object);

/// For a layer that faces nothing: false if the object's yaw, from its line, its plot's rows or +x, is out of range.
bool turns_with_its_request(const World& world, const Placed& object);

}  // namespace strew::verify
