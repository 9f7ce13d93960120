#include "bench/textbook.hpp"

#include <algorithm>
#include <numbers>
#include <random>
#include <vector>

#include "kernels/geometry/separation.hpp"

namespace strew::bench {
namespace {

using Vec = rules::Vec<float>;

class Dice {
 public:
  float fraction() { return static_cast<float>(engine_() >> 40) / (1 << 24); }
  Vec point(float side) { return {side * fraction(), side * fraction()}; }
  Vec heading() {
    const float angle = 2 * std::numbers::pi_v<float> * fraction();
    return {std::cos(angle), std::sin(angle)};
  }

 private:
  std::mt19937_64 engine_{1};  // NOLINT(*-random-generator-seed, cert-msc*): runs are meant to repeat.
};

/// Items chained in square cells as wide as the longest reach.
template <typename Item>
class Grid {
 public:
  Grid(float side, float reach)
      : cell_(reach), width_(static_cast<std::size_t>(side / reach) + 3), heads_(width_ * width_, kNone) {}

  std::size_t size() const { return links_.size(); }

  void add(Vec at, const Item& item) {
    std::uint32_t& head = heads_[cell_of(at)];
    links_.push_back({item, head});
    head = static_cast<std::uint32_t>(links_.size() - 1);
  }

  template <typename Test>
  bool any_near(Vec at, Test test) const {
    const std::size_t middle = cell_of(at);
    for (const std::size_t row : {middle, middle - width_, middle + width_}) {
      for (const std::size_t cell : {row, row - 1, row + 1}) {
        for (std::uint32_t i = heads_[cell]; i != kNone; i = links_[i].next) {
          if (test(links_[i].item)) return true;
        }
      }
    }
    return false;
  }

 private:
  static constexpr std::uint32_t kNone = ~0U;

  struct Link {
    Item item;
    std::uint32_t next;
  };

  std::size_t cell_of(Vec at) const {
    return (static_cast<std::size_t>(at.y / cell_) + 1) * width_ + static_cast<std::size_t>(at.x / cell_) + 1;
  }

  float cell_;
  std::size_t width_;
  std::vector<std::uint32_t> heads_;
  std::vector<Link> links_;
};

bool add_if_clear(Grid<Vec>& points, Vec at, float spacing) {
  if (points.any_near(at, [&](Vec other) { return dot(other - at, other - at) < spacing * spacing; })) return false;
  points.add(at, at);
  return true;
}

std::uint64_t bridson(float side) {
  Dice dice;
  Grid<Vec> points(side, 1);
  std::vector<Vec> active{dice.point(side)};
  points.add(active[0], active[0]);
  while (!active.empty()) {
    std::swap(
        active.back(),
        active[static_cast<std::size_t>(static_cast<double>(dice.fraction()) * static_cast<double>(active.size()))]);
    const Vec from = active.back();
    int tries = 30;
    for (; tries > 0; --tries) {
      const Vec at = from + dice.heading() * std::sqrt(1 + 3 * dice.fraction());
      if (std::min(at.x, at.y) < 0 || std::max(at.x, at.y) >= side || !add_if_clear(points, at, 1)) continue;
      active.push_back(at);
      break;
    }
    if (tries == 0) active.pop_back();
  }
  return points.size();
}

struct Car {
  Vec at;
  Vec facing;
};

std::uint64_t throw_darts(const Workload& workload) {
  const auto side = static_cast<float>(workload.side());
  const bool mixed = workload.work == Work::kMixed;
  const Vec half = rules::convert<float>(rules::Vec{kCarLength / 2, kCarWidth / 2});
  const Vec road = Vec{1, 1} * std::sqrt(0.5F);
  const auto on_road = [&](Vec at, float reach) {
    return mixed && std::abs(cross(road, at)) < static_cast<float>(kRoadWidth / 2) + reach;
  };
  Dice dice;

  Grid<Car> cars(workload.cars() > 0 ? side : 0, 2 * std::sqrt(dot(half, half)));
  while (cars.size() < workload.cars()) {
    const Car car{dice.point(side), dice.heading()};
    const auto overlaps = [&](const Car& other) {
      return rules::rectangle_gap(other.at - car.at, car.facing, half, other.facing, half) < 0;
    };
    const float reach = half.x * std::abs(cross(road, car.facing)) + half.y * std::abs(dot(road, car.facing));
    if (!on_road(car.at, reach) && !cars.any_near(car.at, overlaps)) cars.add(car.at, car);
  }
  if (workload.work == Work::kBoxes) return cars.size();

  const auto spacing = static_cast<float>(mixed ? kPersonSpacing : 1);
  const auto radius = static_cast<float>(kPersonRadius);
  Grid<Vec> points(side, spacing);
  while (cars.size() + points.size() < workload.objects) {
    const Vec at = dice.point(side);
    const auto touches = [&](const Car& car) {
      const Vec beyond{std::max(std::abs(dot(car.facing, at - car.at)) - half.x, 0.0F),
                       std::max(std::abs(cross(car.facing, at - car.at)) - half.y, 0.0F)};
      return dot(beyond, beyond) < radius * radius;
    };
    if (!on_road(at, radius) && !(mixed && cars.any_near(at, touches))) add_if_clear(points, at, spacing);
  }
  return cars.size() + points.size();
}

}  // namespace

std::uint64_t place_by_textbook(const Workload& workload) {
  return workload.work == Work::kFill ? bridson(static_cast<float>(workload.side())) : throw_darts(workload);
}

}  // namespace strew::bench
