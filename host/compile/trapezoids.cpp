#include "host/compile/trapezoids.hpp"

#include <cassert>
#include <cmath>
#include <compare>
#include <queue>
#include <utility>

namespace strew::compile {
namespace {

using Vec = rules::Vec<double>;

constexpr std::uint32_t kNone = ~0U;

/// Relative to the numbers in it, well over what rounding can do to where a side is at some height.
constexpr double kRounding = 1e-14;

/// Sides that follow each other upwards, and what the sweep knows of the one that it is at.
struct Chain {
  std::uint32_t low = 0;             // The corner at the bottom of the current side.
  std::uint32_t high = 0;            // The corner at the top of the current side.
  std::uint32_t last = 0;            // The corner at the top of the chain.
  std::uint32_t place = kNone;       // Among the chains that cross the slab, from the left.
  std::uint32_t neighbour = kNone;   // The side to its right when their order was last checked.
  std::uint32_t right_side = kNone;  // The right side of the piece whose left side is the current one.
  std::uint32_t since = 0;           // The corner at whose height that piece began.
  std::uint32_t checked_at = kNone;  // The corner at whose height their order was checked.
  double sure_until = 0;             // The height up to which they cannot change places.

  std::uint32_t side() const { return std::min(low, high); }
};

/// Sweeps a polygon upwards, slab by slab between the heights of its corners. In each slab the sides are in the stable
/// order of their middles, and a piece grows for as long as the same two face each other. Only neighbours that are new
/// or all but touch are compared, so a slab costs little however many sides cross it.
class Sweep {
 public:
  void cut(const model::Polygon& polygon, std::vector<Vec>& corners, std::vector<rules::Piece>& pieces) {
    corners_ = &corners;
    pieces_ = &pieces;
    chains_.clear();
    for (const model::Ring& ring : polygon) add_chains(ring, corners);
    std::ranges::sort(chains_, {}, [&](const Chain& chain) { return start_key(chain); });
    next_ = 0;
    for (level_ = next_level(); level_ != kNone; level_ = next_level()) {
      bottom_ = at(level_).y;
      const bool some_ended = pass_corners();
      const std::uint32_t first_new = next_;
      for (; next_ < chains_.size() && at(chains_[next_].low).y <= bottom_; ++next_) {
        if (chains_[next_].low != chains_[next_].high) tops_.emplace(at(chains_[next_].high).y, next_);
      }
      if (const std::uint32_t above = next_level(); above != kNone) top_ = at(above).y;
      if (some_ended || next_ > first_new) renew_crossing(first_new);
      assert(crossing_.size() % 2 == 0);  // Closed rings enter a slab as often as they leave it.
      if (!is_in_order()) sort_crossing();
      for (const std::uint32_t chain : changed_) face(chains_[chain]);
      changed_.clear();
    }
  }

 private:
  using Event = std::pair<double, std::uint32_t>;  // A height and a chain.
  using Events = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

  Vec at(std::uint32_t corner) const { return (*corners_)[corner]; }
  double x_at(const Chain& chain, double y) const { return rules::x_at(at(chain.low), at(chain.high), y); }
  double middle_of(std::uint32_t chain) const { return x_at(chains_[chain], bottom_) + x_at(chains_[chain], top_); }

  std::tuple<double, double, double, double> start_key(const Chain& chain) const {
    return {at(chain.low).y, at(chain.low).x, at(chain.high).x, at(chain.high).y};
  }

  /// A flat ring gets one chain of no sides, which only marks its height.
  void add_chains(const model::Ring& ring, std::vector<Vec>& corners) {
    const auto start = static_cast<std::uint32_t>(corners.size());
    for (const model::Point point : ring) corners.push_back({point.x, point.y});
    corners.push_back(ring.empty() ? Vec{} : corners[start]);
    const auto end = static_cast<std::uint32_t>(corners.size() - 1);
    const auto rise = [&](std::uint32_t side) { return at(side + 1).y <=> at(side).y; };
    const std::size_t earlier = chains_.size();
    for (std::uint32_t first = start, last = start; first < end; first = last) {
      while (last < end && rise(last) == rise(first)) ++last;
      if (std::is_gt(rise(first))) chains_.push_back({first, first + 1, last});
      if (std::is_lt(rise(first))) chains_.push_back({last, last - 1, first});
    }
    if (chains_.size() == earlier && !ring.empty()) chains_.push_back({start, start, start});
  }

  /// A corner at the lowest height that is still to come.
  std::uint32_t next_level() const {
    const std::uint32_t top = tops_.empty() ? kNone : chains_[tops_.top().second].high;
    if (next_ == chains_.size()) return top;
    return top != kNone && at(top).y < at(chains_[next_].low).y ? top : chains_[next_].low;
  }

  void end_piece(Chain& left) {
    if (left.right_side == kNone) return;
    const rules::Piece piece{left.side(), left.right_side, left.since, level_};
    if (area_of(trapezoid_of({corners_->data(), static_cast<std::uint32_t>(corners_->size())}, {}, piece)) > 0)
      pieces_->push_back(piece);
    left.right_side = kNone;
  }

  /// Moves each chain whose side ends here on to its next. True if some had no next.
  bool pass_corners() {
    bool some_ended = false;
    while (!tops_.empty() && tops_.top().first <= bottom_) {
      const std::uint32_t index = tops_.top().second;
      tops_.pop();
      Chain& chain = chains_[index];
      end_piece(chain);
      if (chain.high == chain.last) {
        chain.place = kNone;
        some_ended = true;
        continue;
      }
      chain.low = std::exchange(chain.high, chain.high < chain.last ? chain.high + 1 : chain.high - 1);
      tops_.emplace(at(chain.high).y, index);
      changed_.push_back(index);
      if (chain.place != kNone && chain.place > 0) changed_.push_back(crossing_[chain.place - 1]);
    }
    return some_ended;
  }

  /// Drops the chains that have ended, and takes in those that start here.
  void renew_crossing(std::uint32_t first_new) {
    std::erase_if(crossing_, [&](std::uint32_t chain) { return chains_[chain].place == kNone; });
    const auto middle = [&](std::uint32_t chain) { return middle_of(chain); };
    const std::size_t old = crossing_.size();
    for (std::uint32_t chain = first_new; chain < next_; ++chain) {
      if (chains_[chain].low != chains_[chain].high) crossing_.push_back(chain);
    }
    // From the right, each new one moves only the old ones beyond it. If that errs, `is_in_order` finds it.
    arrivals_.assign(crossing_.begin() + static_cast<std::ptrdiff_t>(old), crossing_.end());
    std::ranges::sort(arrivals_, {}, middle);
    auto old_end = crossing_.begin() + static_cast<std::ptrdiff_t>(old);
    auto filled = crossing_.end();
    for (std::size_t i = arrivals_.size(); i-- > 0;) {
      const auto beyond = std::ranges::upper_bound(crossing_.begin(), old_end, middle(arrivals_[i]), {}, middle);
      filled = std::move_backward(beyond, old_end, filled);
      *--filled = arrivals_[i];
      old_end = beyond;
    }
    for (std::uint32_t place = 0; place < crossing_.size(); ++place) {
      Chain& chain = chains_[crossing_[place]];
      const bool turned = chain.place == kNone || (chain.place + place) % 2 != 0;
      chain.place = place;
      if (turned || chain.neighbour != side_after(place)) changed_.push_back(crossing_[place]);
    }
  }

  std::uint32_t side_after(std::uint32_t place) const {
    return place + 1 < crossing_.size() ? chains_[crossing_[place + 1]].side() : kNone;
  }

  /// Notes how far up the chain surely stays to the left of its neighbour. False if it is not there in this slab.
  bool check(std::uint32_t index) {
    Chain& left = chains_[index];
    if (left.place == kNone || std::exchange(left.checked_at, level_) == level_) return true;
    left.neighbour = side_after(left.place);
    left.sure_until = model::kUnlimited;
    if (left.neighbour == kNone) return true;
    const Chain& right = chains_[crossing_[left.place + 1]];
    const double end = std::min(at(left.high).y, at(right.high).y);
    const double doubt = kRounding * (std::abs(at(left.low).x) + std::abs(at(left.high).x) + std::abs(at(right.low).x) +
                                      std::abs(at(right.high).x));
    const double gap = x_at(right, bottom_) - x_at(left, bottom_);
    const double last_gap = x_at(right, end) - x_at(left, end);
    if (gap > doubt && last_gap > doubt) return true;
    left.sure_until = bottom_;
    if (gap > 2 * doubt) {
      left.sure_until +=
          (end - bottom_) * (gap - 2 * doubt) / (gap - last_gap) - kRounding * (std::abs(bottom_) + std::abs(end));
    }
    doubts_.emplace(left.sure_until, index);
    return middle_of(index) < middle_of(crossing_[left.place + 1]);
  }

  /// False also where two sides have the same middle.
  bool is_in_order() {
    for (; !doubts_.empty() && (doubts_.top().first < top_ || crossing_.empty()); doubts_.pop()) {
      if (chains_[doubts_.top().second].sure_until == doubts_.top().first) changed_.push_back(doubts_.top().second);
    }
    bool in_order = true;
    for (const std::uint32_t chain : changed_) in_order = check(chain) && in_order;
    return in_order;
  }

  /// Of sides with the same middle, those from below keep their order and go before those that start here.
  void sort_crossing() {
    const auto starting = std::ranges::stable_partition(
        crossing_, [&](std::uint32_t chain) { return at(chains_[chain].low).y < bottom_; });
    std::ranges::sort(starting, {}, [&](std::uint32_t chain) { return start_key(chains_[chain]); });
    std::ranges::stable_sort(crossing_, {}, [&](std::uint32_t chain) { return middle_of(chain); });
    for (std::uint32_t place = 0; place < crossing_.size(); ++place) {
      chains_[crossing_[place]].place = place;
      chains_[crossing_[place]].checked_at = kNone;
    }
    changed_ = crossing_;
    for (const std::uint32_t chain : crossing_) check(chain);
  }

  /// Starts a piece if the chain's side faces another than it did.
  void face(Chain& chain) {
    if (chain.place == kNone) return;
    const std::uint32_t right_side = chain.place % 2 == 0 ? chain.neighbour : kNone;
    if (chain.right_side == right_side) return;
    end_piece(chain);
    chain.right_side = right_side;
    chain.since = level_;
  }

  const std::vector<Vec>* corners_ = nullptr;
  std::vector<rules::Piece>* pieces_ = nullptr;
  std::vector<Chain> chains_;  // By where they start.
  std::uint32_t next_ = 0;     // The first chain that the sweep has not reached.
  std::uint32_t level_ = 0;    // A corner at the bottom of the slab.
  double bottom_ = 0;
  double top_ = 0;
  std::vector<std::uint32_t> crossing_;  // The chains in the slab, from the left.
  std::vector<std::uint32_t> arrivals_;  // The chains that start in the slab.
  std::vector<std::uint32_t> changed_;   // The chains whose neighbour, or whose order with it, may be new.
  Events tops_;                          // Where the chains' current sides end.
  Events doubts_;                        // Where chains are no longer sure to be left of their neighbours.
};

}  // namespace

void cut_into_pieces(const model::Polygon& polygon, std::vector<Vec>& corners, std::vector<rules::Piece>& pieces) {
  Sweep().cut(polygon, corners, pieces);
}

std::vector<rules::Trapezoid> cut_into_trapezoids(const std::vector<model::Polygon>& polygons) {
  std::vector<rules::Trapezoid> trapezoids;
  std::vector<Vec> corners;
  std::vector<rules::Piece> pieces;
  Sweep sweep;
  for (const model::Polygon& polygon : polygons) {
    corners.clear();
    pieces.clear();
    sweep.cut(polygon, corners, pieces);
    for (const rules::Piece& piece : pieces)
      trapezoids.push_back(trapezoid_of({corners.data(), static_cast<std::uint32_t>(corners.size())}, {}, piece));
  }
  std::ranges::sort(trapezoids, {}, [](const rules::Trapezoid& piece) { return canonical_key(piece); });
  return trapezoids;
}

}  // namespace strew::compile
