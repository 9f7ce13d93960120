// A party is a domino whose ends are groups, alike unless its link mixes them. Laying the dominoes in the fewest
// matching chains is covering a graph's edges with the fewest trails (Hierholzer, 1873).
#include "host/seating/line_up.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace strew::seating {
namespace {

struct Domino {
  Index party = 0;
  Index head = kNoIndex, tail = kNoIndex;
};

/// The ends are the party's two groups that most other parties here have a share in.
Domino domino_of(const Plan& plan, Index party, const std::map<Index, Index>& parties_of_group) {
  std::vector<Share> shares = plan.party(party).shares;
  if (shares.empty()) return {party};
  std::ranges::sort(shares, std::greater(), [&](Share s) { return std::pair(parties_of_group.at(s.group), s.group); });
  return {party, shares[0].group, shares[shares.size() > 1 ? 1 : 0].group};
}

class Chains {
 public:
  explicit Chains(std::vector<Domino> dominoes) : dominoes_(std::move(dominoes)) {
    std::map<Index, bool> odd;
    for (const Domino& domino : dominoes_) {
      odd[domino.head] = !odd[domino.head];
      odd[domino.tail] = !odd[domino.tail];
    }
    // Blanks join each odd group to "no group", so that every walk closes. A blank is a break between chains.
    for (const auto& [group, is_odd] : odd) {
      if (is_odd && group != kNoIndex) dominoes_.push_back({kNoIndex, group, kNoIndex});
    }
    laid_.resize(dominoes_.size());
    for (Index i = 0; i < dominoes_.size(); ++i) {
      touching_[dominoes_[i].head].push_back(i);
      touching_[dominoes_[i].tail].push_back(i);
    }
  }

  std::vector<Domino> lay() {
    std::vector<Domino> line;
    walk_from(kNoIndex, line);
    for (const Domino& domino : dominoes_) walk_from(domino.head, line);
    std::erase_if(line, [](const Domino& domino) { return domino.party == kNoIndex; });
    return line;
  }

 private:
  void walk_from(Index start, std::vector<Domino>& line) {
    std::vector<Domino> path;  // Each is turned to face back along the path, which is how it will be laid.
    for (;;) {
      const Index here = path.empty() ? start : path.back().head;
      std::vector<Index>& ways = touching_[here];
      while (!ways.empty() && laid_[ways.back()]) ways.pop_back();
      if (!ways.empty()) {
        const Domino& next = dominoes_[ways.back()];
        laid_[ways.back()] = true;
        path.push_back({next.party, next.head == here ? next.tail : next.head, here});
      } else if (path.empty()) {
        return;
      } else {
        line.push_back(path.back());
        path.pop_back();
      }
    }
  }

  std::vector<Domino> dominoes_;
  std::vector<bool> laid_;
  std::map<Index, std::vector<Index>> touching_;
};

}  // namespace

std::vector<Index> line_up(const Plan& plan, std::span<const Guest> guests, Index stretch) {
  std::vector<Index> parties = plan.sitting(stretch);
  std::ranges::sort(parties);
  std::map<Index, Index> parties_of_group;
  for (const Index party : parties) {
    for (const Share& share : plan.party(party).shares) ++parties_of_group[share.group];
  }
  std::vector<Domino> dominoes;
  dominoes.reserve(parties.size());
  for (const Index party : parties) {
    Domino domino = domino_of(plan, party, parties_of_group);
    const std::vector<Share>& shares = plan.party(party).shares;
    if (shares.size() == 1 && shares[0].count < plan.party(party).size) domino.tail = kNoIndex;
    dominoes.push_back(domino);
  }

  std::vector<Index> line;
  for (const Domino& domino : Chains(std::move(dominoes)).lay()) {
    std::vector<Index> members = plan.party(domino.party).members;
    std::ranges::sort(members, {}, [&](Index guest) {
      const Index group = to_index(guests[guest].group);
      return std::tuple(group != domino.head, group == domino.tail, group, guest);
    });
    line.insert(line.end(), members.begin(), members.end());
  }
  return line;
}

std::size_t turn_to_neighbours(std::span<const Guest> guests, int before, int after, std::vector<Index>& line) {
  const auto are_apart = [&](Index a, Index b) {
    return (guests[a].link < 0 || guests[a].link != guests[b].link) &&
           (guests[a].group < 0 || guests[a].group != guests[b].group);
  };
  // Brings a row that ends in the group to `first`, turned so that it starts with the group. Returns its length.
  const auto bring_forward = [&](int group, std::vector<Index>::iterator first) -> std::ptrdiff_t {
    for (auto row = first; group >= 0 && row != line.end();) {
      const auto end = std::ranges::next(std::adjacent_find(row, line.end(), are_apart), 1, line.end());
      if (guests[*row].group != group && guests[end[-1]].group == group) std::reverse(row, end);
      if (guests[*row].group == group) {
        std::rotate(first, row, end);
        return end - row;
      }
      row = end;
    }
    return 0;
  };
  const auto rest = line.begin() + bring_forward(before, line.begin());
  const std::ptrdiff_t last = bring_forward(after, rest);
  if (last > 0) std::reverse(rest, line.end());
  return static_cast<std::size_t>(last);
}

}  // namespace strew::seating
