#include "src/preview/specks.hpp"

#include <cmath>

namespace strew::preview {
namespace {

constexpr std::size_t kMostDots = 30000;

}  // namespace

void Specks::add(model::Point at, Colour colour) {
  if (shaded()) {
    spread({at, colour});
    return;
  }
  dots_.push_back({at, colour});
  if (dots_.size() <= kMostDots) return;
  sums_.resize(static_cast<std::size_t>(width_) * static_cast<std::size_t>(height_));
  for (const Dot& dot : dots_) spread(dot);
  dots_ = {};
}

/// Over the four nearest pixels, so that an even crowd shows no moiré.
void Specks::spread(const Dot& dot) {
  const double x = dot.at.x - 0.5;
  const double y = dot.at.y - 0.5;
  if (x < 0 || y < 0 || x >= width_ - 1 || y >= height_ - 1) return;
  const auto column = static_cast<std::size_t>(x);
  const auto row = static_cast<std::size_t>(y);
  const auto right = static_cast<float>(x - static_cast<double>(column));
  const auto down = static_cast<float>(y - static_cast<double>(row));
  for (std::size_t i = 0; i < 4; ++i) {
    Sum& sum = sums_[(row + i / 2) * static_cast<std::size_t>(width_) + column + i % 2];
    const float share = (i % 2 == 1 ? right : 1 - right) * (i / 2 == 1 ? down : 1 - down);
    sum.add(dot.colour, share);
    sum.weight += share;
  }
}

/// A [1 2 1] filter over sums `step` apart.
std::vector<Specks::Sum> Specks::smoothed(const std::vector<Sum>& sums, std::size_t step) {
  std::vector<Sum> result(sums.size());
  for (std::size_t i = step; i + step < sums.size(); ++i) {
    for (const std::size_t from : {i - step, i, i, i + step}) {
      result[i].add(sums[from].colour, 0.25F);
      result[i].weight += 0.25F * sums[from].weight;
    }
  }
  return result;
}

void Specks::shade(Canvas& canvas) const {
  // With an object or less to a pixel, the plain counts would look like noise.
  const std::vector<Sum> sums = smoothed(smoothed(sums_, 1), static_cast<std::size_t>(width_));
  double total = 0;
  double squares = 0;
  for (const Sum& sum : sums) {
    total += static_cast<double>(sum.weight);
    squares += static_cast<double>(sum.weight * sum.weight);
  }
  const auto typical = static_cast<float>(squares / total);  // The density about the average object.
  for (int i = 0; i < width_ * height_; ++i) {
    const Sum& sum = sums[static_cast<std::size_t>(i)];
    if (sum.weight <= 0) continue;
    const Colour mean{sum.colour.red / sum.weight, sum.colour.green / sum.weight, sum.colour.blue / sum.weight};
    canvas.blend(i % width_, i / width_, mean, 1 - std::exp(-1.6F * sum.weight / typical));
  }
}

void Specks::draw(Canvas& canvas) const {
  if (shaded()) shade(canvas);
  const double radius = dots_.size() < kMostDots / 30 ? 3 : dots_.size() < kMostDots / 4 ? 1.8 : 1.1;
  for (const Dot& dot : dots_) canvas.fill_capsule({dot.at, dot.at, radius}, dot.colour);
}

}  // namespace strew::preview
