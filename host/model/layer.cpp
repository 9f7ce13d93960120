#include "host/model/layer.hpp"

#include <cmath>

namespace strew::model {
namespace {

const DensityRequest* density_of(const Layer& layer) {
  const auto* faces = layer.request_as<FacesRequest>();
  return faces != nullptr ? &faces->dense : layer.request_as<DensityRequest>();
}

const GuestList* guest_list_of(const Layer& layer) {
  const auto* seats = layer.request_as<SeatsRequest>();
  return seats != nullptr && seats->occupants ? &*seats->occupants : nullptr;
}

}  // namespace

bool Layer::is_exact() const {
  const auto* along = request_as<AlongRequest>();
  return has_sites() && jitter() == 0 && (along == nullptr || along->has_stations());
}

bool Layer::has_optional_sites() const {
  const auto* lattice = request_as<LatticeRequest>();
  return lattice != nullptr && !lattice->count;
}

std::optional<Range<std::uint64_t>> Layer::count() const {
  if (const auto* counted = request_as<CountRequest>()) return counted->count;
  if (const auto* lattice = request_as<LatticeRequest>()) return lattice->count;
  if (const auto* faces = request_as<FacesRequest>()) return faces->count;
  const auto* along = request_as<AlongRequest>();
  return along != nullptr && !along->has_stations() ? std::optional(along->count) : std::nullopt;
}

Range<std::uint64_t> Layer::total_count() const {
  if (!count_ends.empty()) return {count_ends.back(), count_ends.back()};
  const Range<std::uint64_t> each = count().value_or(Range<std::uint64_t>{});
  const std::uint64_t times = std::max<std::uint64_t>(areas.size(), 1);
  return {each.min * times, each.max * times};
}

std::optional<std::size_t> Layer::area_of_slot(std::uint64_t id) const {
  const Range<std::uint64_t> total = total_count();
  if (areas.empty() || total.min != total.max || id >= total.max) return std::nullopt;
  if (count_ends.empty()) return id / (total.max / areas.size());
  return static_cast<std::size_t>(std::ranges::upper_bound(count_ends, id) - count_ends.begin());
}

bool Layer::is_packed() const {
  const auto* count = request_as<CountRequest>();
  return count != nullptr && count->packed;
}

double Layer::density() const {
  const DensityRequest* asked = density_of(*this);
  return asked != nullptr ? asked->density : 0;
}

FieldId Layer::density_field() const {
  const DensityRequest* asked = density_of(*this);
  return asked != nullptr ? asked->field : kNoField;
}

bool Layer::saturates() const {
  const auto* faces = request_as<FacesRequest>();
  return faces != nullptr ? faces->fills : traits_of(request).goal == Goal::kSaturation;
}

double Layer::jitter() const {
  return std::visit(
      [](const auto& kind) {
        if constexpr (requires { kind.jitter; }) return kind.jitter;
        return 0.0;
      },
      request);
}

std::span<const std::size_t> Layer::parents() const {
  return std::visit(
      []<typename Kind>(const Kind& kind) -> std::span<const std::size_t> {
        if constexpr (Kind::kTraits.origin == Origin::kParents) return kind.parents();
        return {};
      },
      request);
}

const Children* Layer::children() const {
  return std::visit(
      []<typename Kind>(const Kind& kind) -> const Children* {
        if constexpr (std::derived_from<Kind, Children>) return &kind;
        return nullptr;
      },
      request);
}

bool Layer::shares_a_total() const {
  const Children* asked = children();
  return asked != nullptr && asked->is_total;
}

bool Layer::inherits_zone() const {
  const auto* around = request_as<AroundRequest>();
  return around != nullptr && around->inherits_zone;
}

std::optional<Range<double>> Layer::ring() const {
  const auto* around = request_as<AroundRequest>();
  return around != nullptr ? std::optional(around->radius) : std::nullopt;
}

Bounds Layer::point_bounds() const {
  return std::visit(
      []<typename Kind>(const Kind& kind) -> Bounds {
        if constexpr (Kind::kTraits.origin == Origin::kOwnPoints) return kind.point_bounds();
        return {};
      },
      request);
}

std::span<const ListedPoint> Layer::points() const {
  const auto* listed = request_as<ListedRequest>();
  return listed != nullptr ? listed->points : std::span<const ListedPoint>();
}

std::span<const FloorName> Layer::point_floors() const {
  const auto* listed = request_as<ListedRequest>();
  return listed != nullptr ? listed->floors : std::span<const FloorName>();
}

double Layer::max_scale() const {
  double max = scale.max;
  for (const ListedPoint& point : points()) max = std::fmax(max, point.scale);
  return max;
}

bool Layer::has_guests() const { return guest_list_of(*this) != nullptr; }

std::span<const Guest> Layer::guests() const {
  const GuestList* list = guest_list_of(*this);
  return list != nullptr ? list->guests : std::span<const Guest>();
}

const Extras& Layer::extras() const {
  static const Extras none;
  if (const auto* listed = request_as<ListedRequest>()) return listed->extras;
  const GuestList* list = guest_list_of(*this);
  return list != nullptr ? list->extras : none;
}

}  // namespace strew::model
