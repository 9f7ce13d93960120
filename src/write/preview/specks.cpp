#include "src/write/preview/specks.hpp"

#include <cmath>

#include "kernels/core/parallel.hpp"

namespace strew::preview {
namespace {

constexpr std::size_t kMaxDots = 30000;

}  // namespace

void Specks::keep(const Dot& dot) {
  dots_.push_back(dot);
  if (dots_.size() <= kMaxDots) return;
  sums_ = PageBuffer<Sum>(static_cast<std::size_t>(width_) * static_cast<std::size_t>(height_));
  for (const Dot& kept : dots_) spread(kept);
  dots_ = std::vector<Dot>();
}

/// Spreads a dot over the four nearest pixels, so that an even crowd shows no moiré.
void Specks::spread(const Dot& dot) {
  const double x = dot.at.x - 0.5;
  const double y = dot.at.y - 0.5;
  if (x < 0 || y < 0 || x >= width_ - 1 || y >= height_ - 1) return;
  const auto column = static_cast<std::ptrdiff_t>(x);
  const auto row = static_cast<std::ptrdiff_t>(y);
  const auto right = static_cast<float>(x - static_cast<double>(column));
  const auto down = static_cast<float>(y - static_cast<double>(row));
  const Sum whole{dot.colour, 1};
  Sum* sums = sums_.data() + row * width_ + column;
  for (const float share : {1 - down, down}) {
    sums[0] = sums[0].plus(whole, share * (1 - right));
    sums[1] = sums[1].plus(whole, share * right);
    sums += width_;
  }
}

/// Calls `visit(x, sum)` along a row, through a [1 2 1] filter each way: with an object or less to a pixel, the plain
/// counts would look like noise.
template <typename Visit>
void Specks::for_each_smoothed(int y, Visit visit) const {
  const auto row = [&](int at) { return sums_.data() + std::ptrdiff_t{std::clamp(at, 0, height_ - 1)} * width_; };
  const auto column = [above = row(y - 1), level = row(y), below = row(y + 1)](int x) {
    return above[x].plus(below[x]).plus(level[x], 2);
  };
  Sum left;
  Sum middle = column(0);
  for (int x = 0; x < width_; ++x) {
    const Sum right = column(std::min(x + 1, width_ - 1));
    if (const Sum sum = left.plus(right).plus(middle, 2); sum.weight > 0) visit(x, sum);
    left = middle;
    middle = right;
  }
}

void Specks::shade(Canvas& canvas) const {
  double total = 0;
  double squares = 0;
  for (int y = 0; y < height_; y += 4) {  // An object is spread over four rows.
    for_each_smoothed(y, [&](int /*x*/, const Sum& sum) {
      total += static_cast<double>(sum.weight);
      squares += static_cast<double>(sum.weight * sum.weight);
    });
  }
  const auto typical = static_cast<float>(total > 0 ? squares / total : 1);  // The density about the average object.
  parallel_for(static_cast<std::size_t>(height_), [&](std::size_t line) {
    const int y = static_cast<int>(line);
    for_each_smoothed(y, [&](int x, const Sum& sum) {
      const Colour mean = Sum().plus(sum, 1 / sum.weight).colour;
      canvas.blend(x, x + 1, y, mean, 1 - std::exp(-1.6F / typical * sum.weight));
    });
  });
}

void Specks::draw(Canvas& canvas) const {
  if (shaded()) shade(canvas);
  const double radius = dots_.size() < kMaxDots / 30 ? 3 : dots_.size() < kMaxDots / 4 ? 1.8 : 1.1;
  for (const Dot& dot : dots_) canvas.fill_capsule({dot.at, dot.at, radius}, dot.colour);
}

}  // namespace strew::preview
