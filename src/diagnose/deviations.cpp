#include "diagnose/deviations.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "diagnose/parallel.hpp"

namespace sb {
namespace {

auto form_of(const Deviation& one) {
  return std::tuple(one.kind, one.basis, one.rule, one.column, one.pattern, one.counts, one.blame,
                    std::bit_cast<std::uint64_t>(one.expected));
}

}  // namespace

Deviations::Iterator& Deviations::Iterator::operator++() {
  ++position_;
  skip_ended_nodes();
  return *this;
}

void Deviations::Iterator::skip_ended_nodes() {
  while (node_ < std::ssize(all_->by_node_) && position_ == all_->by_node_[node_].size()) {
    ++node_;
    position_ = 0;
  }
}

void Deviations::add(const Deviation& deviation) {
  // They come a metric at a time, and one metric's have few forms.
  constexpr std::ptrdiff_t recent = 8;
  const auto oldest = forms_.rbegin() + std::min(recent, std::ssize(forms_));
  const auto known = std::ranges::find(forms_.rbegin(), oldest, form_of(deviation), form_of);
  by_node_[deviation.node].push_back(known == oldest ? forms_.size() : forms_.rend() - known - 1);
  if (known == oldest) {
    forms_.push_back(deviation);
  }
}

std::vector<Deviation> Deviations::take(int node, int column) {
  std::vector<Deviation> taken = of(node);
  std::erase_if(taken, [&](const Deviation& deviation) { return deviation.column != column; });
  std::erase_if(by_node_[node], [&](std::uint32_t form) { return forms_[form].column == column; });
  return taken;
}

void Deviations::sort() {
  std::vector<std::uint32_t> order(forms_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t form) { return form_of(forms_[form]); });
  std::vector<std::uint32_t> places(order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    places[order[place]] = place;
  }
  parallel_for(by_node_.size(), [&](std::size_t node) {
    std::ranges::sort(by_node_[node], {}, [&](std::uint32_t form) { return places[form]; });
  });
}

std::vector<Deviation> Deviations::of(int node) const {
  std::vector<Deviation> deviations(by_node_[node].size());
  std::ranges::transform(by_node_[node], deviations.begin(),
                         [&](std::uint32_t form) { return at(node, form); });
  return deviations;
}

Deviation Deviations::at(int node, std::uint32_t form) const {
  Deviation deviation = forms_[form];
  deviation.node = node;
  return deviation;
}

}  // namespace sb
