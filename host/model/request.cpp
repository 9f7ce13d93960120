#include "host/model/request.hpp"

#include "host/model/degrees.hpp"

namespace strew::model {

Bounds ListedRequest::point_bounds() const {
  Bounds bounds;
  for (const ListedPoint& point : points) bounds.add(point.at);
  return bounds;
}

Bounds GridRequest::point_bounds() const {
  const Point way = direction_at(rotation);
  const Point span{step.x * (static_cast<double>(shape[0]) - 1), step.y * (static_cast<double>(shape[1]) - 1)};
  Bounds bounds;
  for (const Point corner : Bounds{{}, span}.ring())
    bounds.add(Point{origin.x + way.x * corner.x - way.y * corner.y, origin.y + way.y * corner.x + way.x * corner.y});
  return bounds;
}

const RequestTraits& traits_of(const Request& request) {
  return std::visit([]<typename Kind>(const Kind&) -> const RequestTraits& { return Kind::kTraits; }, request);
}

std::optional<Request> request_named(std::string_view key) {
  return [key]<typename... Kinds>(std::type_identity<std::variant<Kinds...>>) {
    std::optional<Request> named;
    const auto try_kind = [&]<typename Kind>(Kind kind) {
      if (Kind::kTraits.key == key) named = std::move(kind);
    };
    (try_kind(Kinds{}), ...);
    return named;
  }(std::type_identity<Request>{});
}

}  // namespace strew::model
