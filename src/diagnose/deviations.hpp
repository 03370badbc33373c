#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

/// The first that a figure falls short of is the one told.
enum class Basis : std::uint8_t { Fleet, Baseline, Reference, Siblings, None };

/// One value of one node that is not as it should be.
struct Deviation {
  enum class Kind : std::uint8_t {
    Slow,
    BrokeRule,
    /// A return code, pass flag or error count tells of a failure.
    Failed,
    /// NaN, or the mark -1.
    NoMeasurement,
    Missing,
    /// It looks slow, but its own samples scatter by more than that.
    Unsure,
    Stalls,
    /// It is a little slow, and none of the figures that would show the same fault is.
    Lone,
  };

  /// Where a group of ranks is slow.
  enum class Blame : std::uint8_t { Own, HoldsUpGroup, Links };

  int node = 0;
  /// Unset where a rule is about no one metric.
  std::optional<int> column;
  Kind kind = Kind::Slow;
  Basis basis = Basis::None;
  double expected = absent;
  std::optional<std::int16_t> rule;
  /// For a missing metric without a column: which of the rule's patterns found none.
  std::int16_t pattern = 0;
  /// False for a stored rule's, which only adds to a count, and for one that follows from another.
  bool counts = true;
  Blame blame = Blame::Own;
};

/// A wrong baseline makes millions that differ only in their node, so what they share is held once.
class Deviations {
 public:
  /// Goes through all nodes in turn.
  class Iterator {
   public:
    explicit Iterator(const Deviations& all) : all_(&all) { skip_ended_nodes(); }

    Deviation operator*() const { return all_->at(node_, all_->by_node_[node_][position_]); }
    bool operator==(std::default_sentinel_t /*end*/) const { return node_ == std::ssize(all_->by_node_); }
    Iterator& operator++();

   private:
    void skip_ended_nodes();

    const Deviations* all_;
    int node_ = 0;
    std::size_t position_ = 0;
  };

  explicit Deviations(int node_count) : by_node_(node_count) {}

  void add(const Deviation& deviation);
  /// Takes those of one metric off a node.
  std::vector<Deviation> take(int node, int column);
  /// Within each node, by kind and basis.
  void sort();

  std::vector<Deviation> of(int node) const;
  Iterator begin() const { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  Deviation at(int node, std::uint32_t form) const;

  /// Their `node` means nothing.
  std::vector<Deviation> forms_;
  /// Positions in `forms_`.
  std::vector<std::vector<std::uint32_t>> by_node_;
};

}  // namespace sb
