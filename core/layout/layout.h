// What a layout is given and what it returns. It sees topology, sizes, ports and groups, and no text.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/ids.h"
#include "core/progress.h"

namespace opweave {

// Thousandths of an inch. x points right and y points down.
using Length = std::int32_t;
inline constexpr Length kInch = 1000;

struct Point {
  Length x = 0, y = 0;
  bool operator==(const Point&) const = default;
};

struct Size {
  Length width = 0, height = 0;
  bool operator==(const Size&) const = default;
};

struct Box {
  Point low, high;
  bool operator==(const Box&) const = default;
};

// The curve on which a node's edges end.
enum class Outline : std::uint8_t { kBox, kEllipse, kDiamond };

// Where an edge meets its node: a rectangle relative to the node's centre. A record field is the
// field's box; a compass point is a box without area.
struct Port {
  bool present = false;
  Box area;
};

enum class RankKind : std::uint8_t { kSame, kMin, kSource, kMax, kSink };

struct RankSet {
  RankKind kind = RankKind::kSame;
  std::vector<NodeId> nodes;
};

// Bits of LayoutInput::ordering: keep a node's edges left to right in the order of their `sequence`.
inline constexpr std::uint8_t kOrderOut = 1, kOrderIn = 2;

enum class Direction : std::uint8_t { kDown, kRight, kUp, kLeft };
enum class EdgeShape : std::uint8_t { kCurved, kPolyline, kOrthogonal, kStraight };

// Columns marked optional may be left empty.
struct LayoutInput {
  // Per node. Source order matters: it breaks cycles and finds the fold.
  std::vector<Size> size;
  std::vector<Outline> outline;        // Optional.
  std::vector<GroupId> group;          // Optional.
  std::vector<std::uint8_t> ordering;  // Optional.
  std::vector<Point> position;         // Optional. Read for pinned nodes, and under `keep_positions`.
  std::vector<std::uint8_t> pinned;    // Optional. A force layout leaves these where they are.
  // Optional. Nodes with the same number, which is less than the number of nodes, belong together: a
  // hybrid layout makes them a block, and wrapping avoids cutting between them. May be kNone.
  std::vector<std::int32_t> block;

  // Per edge. The edges into one node come in operand order.
  std::vector<NodeId> tail;
  std::vector<NodeId> head;
  // Optional. Edges share a trunk only if these are equal: give different results of one op, and edges
  // that look different, different numbers.
  std::vector<std::int32_t> trunk_class;
  std::vector<std::int32_t> weight;      // Optional; 1.
  std::vector<std::int32_t> min_length;  // Optional; 1 layer.
  std::vector<std::uint8_t> constraint;  // Optional; 0 leaves the edge out of the choice of layers.
  std::vector<std::int32_t> sequence;    // Optional; the edge's id. See kOrderOut.
  std::vector<Size> label_size;          // Optional; no area means no label.
  std::vector<Port> tail_port;           // Optional.
  std::vector<Port> head_port;           // Optional.

  // Per group. A parent comes before its children.
  std::vector<GroupId> group_parent;
  std::vector<Size> group_title;  // Room kept free along the top of the box.
  // Puts a group wholly after the sibling that feeds it, as if both were nodes.
  bool stack_groups = true;
  // Titles start at the left of their box, and edges that come from above enter to the right of them.
  bool titles_on_left = false;

  std::vector<RankSet> rank_sets;
  Direction direction = Direction::kDown;
  EdgeShape edge_shape = EdgeShape::kCurved;
  Length node_gap = kInch / 4;
  Length layer_gap = kInch / 2;
  bool may_overlap = false;  // A force layout then leaves nodes that overlap as they are.

  // Optional, per edge: how far apart a force layout should put the centres of its ends. 0 means an inch.
  std::vector<Length> length;
  // A force layout gives every group a box. Otherwise it chooses one level of groups, as a hybrid layout
  // does.
  bool box_every_group = false;

  // A layered layout may draw large bodies and equal blocks by themselves, and place each as one piece.
  bool in_pieces = false;
  std::vector<std::uint8_t> is_body;  // Optional, per group: it is a loop, a branch or a call.
  // Optional, per node: how many values its result holds, if that is a tuple. Buses show the sum.
  std::vector<std::int32_t> value_count;
  // Optional, per node: 0 in the forward pass, 1 in the backward pass and 2 in the update. Without it, a
  // layered layout tells from the edges whether a half runs back.
  std::vector<std::uint8_t> phase;
};

enum class Choice : std::uint8_t { kAuto, kOn, kOff };
enum class Effort : std::uint8_t { kFast, kNormal, kBest };
enum class Backend : std::uint8_t { kAuto, kCpu, kCuda };

enum class Method : std::uint8_t { kLayered, kForce, kHybrid };

inline constexpr double kUsualBundling = 0.8;

// In place of a GPU's number: none was chosen.
inline constexpr int kAnyDevice = -1;

struct LayoutOptions {
  Choice fold = Choice::kAuto;
  Choice wrap = Choice::kAuto;
  Effort effort = Effort::kNormal;
  Backend backend = Backend::kAuto;
  std::uint32_t seed = 0;
  Size aspect{16, 9};  // The shape that wrapping and packing aim for.
  Progress progress;

  Method method = Method::kLayered;
  double bundling = 0;  // From 0, none, to 1. A hybrid layout takes 0 for kUsualBundling.
  double pull = 0;      // From 0 to 1: how firmly a force layout turns edges the input's way.
  // Whatever the method: takes every node's place from the input, and only draws the edges.
  bool keep_positions = false;
  // Told every node's centre now and then while a force layout settles, on the calling thread. The
  // centres are not yet moved to the origin or apart. May be empty.
  std::function<void(const std::vector<Point>&)> watch;

  // The GPU, as CUDA numbers them. If none is chosen, it is the calling thread's current one, or the first.
  int device = kAnyDevice;
  // If false, Backend::kAuto uses CUDA only in a process that has already started it. A process that may fork
  // later wants that, because the children of one that has started CUDA cannot use it.
  bool may_start_cuda = true;
};

// How a path reaches a point, in the low bits of Layout::step.
enum Step : std::uint8_t {
  kStart = 0,    // The first point of an edge.
  kLine = 1,     // A straight line.
  kControl = 2,  // A control point: two of these come before each kCurve.
  kCurve = 3,    // The end of a cubic Bezier piece.
  kJump = 4,     // From one connector to the other. Not drawn.
  kStepMask = 7,
  // Another edge's path inks this step too (a trunk), so a picture of all edges can leave it out.
  kShared = 8,
};

// A tag that stands for the far end of the edges that leave a column.
struct Connector {
  Box box;
  NodeId node = kNone;    // The node that all of its edges have in common.
  EdgeId edge = kNone;    // One of its edges.
  std::int32_t tag = 0;   // From 1. Connectors that continue one another have the same tag.
  bool outgoing = false;  // Its edges end here, and go on from another connector.
  // If this is not 0, it is no connector but the label of a bus, which carries that many values across the
  // border of a body. Its edges run through it, and its tag is 0.
  std::int32_t bus_count = 0;
};

// A group has one box in each column and each half of a fold that it reaches, and none if it is empty.
// Parents come first.
struct GroupBox {
  GroupId group = kNone;
  Box box;
};

struct PassTime {
  std::string name;
  double seconds = 0;
};

// How a layout was made.
struct LayoutReport {
  std::string backend;  // "cpu" or "cuda".
  std::string device;   // The card's name; empty on the CPU.
  std::vector<PassTime> passes;
  std::vector<std::string> notices;  // For the user, such as a fallback to the CPU.
  double host_seconds = 0;           // Under CUDA: the layout's time outside launches, copies and waits.
};

// Everything lies between (0, 0) and `extent`.
struct Layout {
  Size extent;
  std::vector<Point> centre;          // Per node.
  std::vector<std::uint8_t> returns;  // Per node if folded, else empty: 1 in the half that climbs back.

  // Edge e runs through points[first_point[e] .. first_point[e + 1]], from its tail's outline to its
  // head's. Arrowheads are the drawer's business; both ends of a path run clear for an arrow's length.
  std::vector<std::uint32_t> first_point{0};
  std::vector<Point> points;
  std::vector<std::uint8_t> step;   // Per point.
  std::vector<Point> label_centre;  // Per edge if the input has label sizes, else empty.

  std::vector<GroupBox> group_boxes;
  std::vector<Connector> connectors;
  std::vector<Box> columns;  // One if the drawing is not wrapped.

  LayoutReport report;
  bool bundled = false;  // Many paths lie on one another, and are best drawn translucent.
};

// The same input, options and seed give the same geometry on every back end and at any thread count.
// Throws MachineError if Backend::kCuda cannot run, and InputError if the drawing outgrows Length.
// Given positions are kept up to one common shift.
Layout lay_out(const LayoutInput& input, const LayoutOptions& options = {});

// The same, whatever `method` and `keep_positions` say.
Layout layered_layout(const LayoutInput& input, const LayoutOptions& options = {});

// Finishes a layout that has every node's centre, and perhaps boxes and paths: draws the edges that have
// no path, bundles those if the options ask for it, and moves everything to the origin.
Layout complete_layout(const LayoutInput& input, const LayoutOptions& options, Layout layout);

struct CudaStatus {
  bool usable = false;
  std::string device;   // The card's name, if one was found.
  std::string problem;  // Why it is not usable.
  // The newest CUDA that the driver supports, and the CUDA of this build, such as "13.0". Empty if there is
  // none.
  std::string driver_version{}, runtime_version{};
  bool ran_kernel = false;  // A usable card ran a kernel, unless its memory is full.
  bool is_broken = false;  // It is not usable, although the machine has a driver and does not hide its cards.
};

// Starts the CUDA runtime, which can take a good part of a second, and runs a small kernel. See also
// device.h.
CudaStatus cuda_status();

}  // namespace opweave
