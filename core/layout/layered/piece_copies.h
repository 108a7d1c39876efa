// Spares most blocks of a large network the making of their graphs. A piece without children is described in
// one pass over its nodes and edges, and takes the graph of an earlier piece with the same description.
#pragma once

#include <span>
#include <vector>

#include "core/layout/layered/piece_graphs.h"

namespace opweave::layered {

// What all pieces read while their graphs are made.
struct Whole {
  const LayoutInput& input;
  const std::vector<Section>& section_of_node;
  const Pieces& pieces;
  std::vector<std::uint8_t> climbs{};      // Per edge, if there are sections.
  Array<int> tag{};                        // Per edge, if any is cut: from 1, or 0.
  std::vector<std::uint8_t> shares_tag{};  // Per tag: its users share one node.
  Array<EdgeId> edge_of_stage{};
  Array<int> gate_of_stage{};      // Its piece's own gate if the edge crosses that border, or its tag.
  Array<int> local_node{};         // Per node: its number in its piece's graph.
  std::vector<int> local_piece{};  // Per piece: its number in its parent's graph.

  [[nodiscard]] Section section(NodeId v) const { return value_or(section_of_node, v, Section::kFirst); }
  [[nodiscard]] int edge_class(EdgeId e) const { return value_or(input.trunk_class, e, 0); }
};

// What a piece holds, both ascending.
struct Contents {
  int piece;
  std::span<const NodeId> nodes;
  std::span<const int> stages;
};

// One thread uses it for a run of pieces.
class PieceCopier {
 public:
  PieceCopier(Whole& whole, PieceGraphs& graphs) : whole_(whole), source_(whole.input), graphs_(graphs) {}

  // Returns whether the piece has taken the graph of a *model*, which is then its `prototype` and as large as
  // both. Otherwise it becomes a model, and the caller must make its graph before the next call.
  bool copy(const Contents& contents);

 private:
  // Numbers the things outside a piece in the order in which they are met.
  class Numbering {
   public:
    void clear();
    int of(std::uint64_t thing);
    [[nodiscard]] int size() const { return count_of(things_); }
    [[nodiscard]] int low_half(int number) const { return static_cast<int>(things_[number]); }

   private:
    int& slot_of(std::uint64_t thing);

    std::vector<int> slots_ = std::vector<int>(64, kNone);
    std::vector<std::uint64_t> things_;
  };

  struct Model {
    Contents contents;
    std::vector<int> description;
    Numbering groups, tags;
    // Per edge of its graph: where its owner stands among the stages. It is filled for the first copy.
    std::vector<int> owner_position{};
  };

  void describe(const Contents& contents);
  void describe_group(GroupId g, GroupId outer);
  void take_graph(Model& model, const Contents& contents);

  Whole& whole_;
  const LayoutInput& source_;
  PieceGraphs& graphs_;
  std::vector<Model> models_;
  // Of the latest piece.
  std::vector<int> description_;
  Numbering groups_, tags_, blocks_, values_, users_;
};

}  // namespace opweave::layered
