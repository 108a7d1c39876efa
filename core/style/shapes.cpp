#include "core/style/shapes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace opweave {
namespace {

const std::vector<Shape>& all_shapes() {
  static const std::vector<Shape> shapes = [] {
    std::vector<Shape> all;
    const auto add = [&](const char* name, Figure figure, int outlines = 1, bool regular = false) {
      all.push_back({name, figure, {}, outlines, regular});
    };
    const auto polygon = [&](const char* name, std::vector<Corner> corners, int outlines = 1) {
      all.push_back({name, Figure::kPolygon, std::move(corners), outlines, false});
    };
    for (const char* name : {"box", "rect", "rectangle", "record", "Mrecord"}) add(name, Figure::kBox);
    for (const char* name : {"square", "Msquare"}) add(name, Figure::kBox, 1, true);
    for (const char* name : {"ellipse", "oval"}) add(name, Figure::kEllipse);
    for (const char* name : {"circle", "Mcircle", "point"}) add(name, Figure::kEllipse, 1, true);
    for (const char* name : {"plaintext", "plain", "none"}) add(name, Figure::kNone);
    add("doublecircle", Figure::kEllipse, 2, true);
    add("cylinder", Figure::kCylinder);
    add("note", Figure::kNote);
    add("underline", Figure::kUnderline);
    polygon("polygon", polygon_corners(4, 0));
    for (const char* name : {"diamond", "Mdiamond"}) polygon(name, polygon_corners(4, 45));
    polygon("triangle", polygon_corners(3, 0));
    polygon("invtriangle", polygon_corners(3, 180));
    polygon("trapezium", {{-0.6F, -1}, {0.6F, -1}, {1, 1}, {-1, 1}});
    polygon("invtrapezium", {{-1, -1}, {1, -1}, {0.6F, 1}, {-0.6F, 1}});
    polygon("parallelogram", {{-0.6F, -1}, {1, -1}, {0.6F, 1}, {-1, 1}});
    polygon("house", {{0, -1}, {1, -0.3F}, {1, 1}, {-1, 1}, {-1, -0.3F}});
    polygon("invhouse", {{0, 1}, {-1, 0.3F}, {-1, -1}, {1, -1}, {1, 0.3F}});
    polygon("cds", {{-1, -1}, {0.7F, -1}, {1, 0}, {0.7F, 1}, {-1, 1}});
    polygon("pentagon", polygon_corners(5, 0));
    polygon("hexagon", polygon_corners(6, 0));
    polygon("septagon", polygon_corners(7, 0));
    polygon("octagon", polygon_corners(8, 0));
    polygon("doubleoctagon", polygon_corners(8, 0), 2);
    polygon("tripleoctagon", polygon_corners(8, 0), 3);
    polygon("star", {{0, -1},
                     {0.24F, -0.24F},
                     {1, -0.24F},
                     {0.38F, 0.24F},
                     {0.62F, 1},
                     {0, 0.53F},
                     {-0.62F, 1},
                     {-0.38F, 0.24F},
                     {-1, -0.24F},
                     {-0.24F, -0.24F}});
    polygon("egg", polygon_corners(40, 0, -0.3));
    polygon("tab", {{-1, -1}, {-0.5F, -1}, {-0.5F, -0.78F}, {1, -0.78F}, {1, 1}, {-1, 1}});
    polygon("folder", {{-1, -0.78F}, {0.2F, -0.78F}, {0.3F, -1}, {0.9F, -1}, {1, -0.78F}, {1, 1}, {-1, 1}});
    polygon("box3d", {{-1, -0.78F}, {-0.86F, -1}, {1, -1}, {1, 0.78F}, {0.86F, 1}, {-1, 1}});
    add("component", Figure::kBox);
    const std::vector<Corner> arrow{{-1, -0.7F}, {0.5F, -0.7F}, {0.5F, -1}, {1, 0},
                                    {0.5F, 1},   {0.5F, 0.7F},  {-1, 0.7F}};
    for (const char* name : {"rarrow", "rpromoter"}) polygon(name, arrow);
    for (const char* name : {"larrow", "lpromoter"}) polygon(name, turned(arrow, 180));
    const auto mark = [&](std::string_view name, std::vector<Corner> ends) {
      std::ranges::find(all, name, &Shape::name)->marks = std::move(ends);
    };
    mark("tab", {{-1, -0.78F}, {-0.5F, -0.78F}});
    mark("box3d", {{-1, -0.78F}, {0.86F, -0.78F}, {0.86F, -0.78F}, {0.86F, 1}, {0.86F, -0.78F}, {1, -1}});
    mark("component", {{-1, -0.6F},
                       {-0.85F, -0.6F},
                       {-0.85F, -0.6F},
                       {-0.85F, -0.3F},
                       {-0.85F, -0.3F},
                       {-1, -0.3F},
                       {-1, 0.6F},
                       {-0.85F, 0.6F},
                       {-0.85F, 0.6F},
                       {-0.85F, 0.3F},
                       {-0.85F, 0.3F},
                       {-1, 0.3F}});
    mark("Msquare",
         {{-1, -0.5F}, {-0.5F, -1}, {1, -0.5F}, {0.5F, -1}, {-1, 0.5F}, {-0.5F, 1}, {1, 0.5F}, {0.5F, 1}});
    mark("Mdiamond", {{-0.72F, -0.28F},
                      {-0.72F, 0.28F},
                      {0.72F, -0.28F},
                      {0.72F, 0.28F},
                      {-0.28F, -0.72F},
                      {0.28F, -0.72F},
                      {-0.28F, 0.72F},
                      {0.28F, 0.72F}});
    mark("Mcircle", {{-0.66F, -0.75F}, {0.66F, -0.75F}, {-0.66F, 0.75F}, {0.66F, 0.75F}});
    return all;
  }();
  return shapes;
}

bool holds(const std::vector<Corner>& corners, double x, double y) {
  bool inside = false;
  for (std::size_t i = 0, j = corners.size() - 1; i < corners.size(); j = i++) {
    const Corner a = corners[i], b = corners[j];
    if ((a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)) inside = !inside;
  }
  return inside;
}

}  // namespace

std::optional<Shape> find_shape(std::string_view name) {
  for (const Shape& shape : all_shapes())
    if (shape.name == name) return shape;
  return std::nullopt;
}

std::vector<std::string> shape_names() {
  std::vector<std::string> names;
  for (const Shape& shape : all_shapes()) names.push_back(shape.name);
  return names;
}

std::vector<Corner> polygon_corners(int sides, double degrees, double distortion, double skew) {
  std::vector<Corner> corners;
  for (int i = 0; i < sides; ++i) {
    const double angle = std::numbers::pi * (0.5 + (2.0 * i + 1) / sides);
    const double y = std::sin(angle), x = std::cos(angle) * (1 - y * distortion / 2) - y * skew / 2;
    corners.push_back({static_cast<float>(x), static_cast<float>(y)});
  }
  return turned(std::move(corners), degrees);
}

std::vector<Corner> turned(std::vector<Corner> corners, double degrees) {
  const double turn = degrees * std::numbers::pi / 180;
  Corner low{1, 1}, high{-1, -1};
  for (Corner& corner : corners) {
    corner = {static_cast<float>(corner.x * std::cos(turn) - corner.y * std::sin(turn)),
              static_cast<float>(corner.x * std::sin(turn) + corner.y * std::cos(turn))};
    low = {std::min(low.x, corner.x), std::min(low.y, corner.y)};
    high = {std::max(high.x, corner.x), std::max(high.y, corner.y)};
  }
  for (Corner& corner : corners)
    corner = {2 * (corner.x - low.x) / (high.x - low.x) - 1, 2 * (corner.y - low.y) / (high.y - low.y) - 1};
  return corners;
}

double room_for_label(const Shape& shape) {
  if (shape.figure == Figure::kEllipse) return std::numbers::sqrt2;
  if (shape.figure == Figure::kCylinder) return 1.3;
  if (shape.figure != Figure::kPolygon) return 1;
  for (int tenths = 10; tenths < 22; ++tenths) {
    const double half = 9.9 / tenths;
    if (holds(shape.corners, half, half) && holds(shape.corners, -half, half) &&
        holds(shape.corners, half, -half) && holds(shape.corners, -half, -half))
      return tenths / 10.0;
  }
  return 2.2;
}

Outline outline_of(const Shape& shape) {
  if (shape.figure == Figure::kEllipse) return Outline::kEllipse;
  if (shape.figure != Figure::kPolygon) return Outline::kBox;
  if (shape.name.ends_with("diamond") || shape.name == "star") return Outline::kDiamond;
  return shape.corners.size() >= 5 && (shape.name.ends_with("gon") || shape.name == "egg") ? Outline::kEllipse
                                                                                           : Outline::kBox;
}

Arrows parse_arrows(std::string_view name) {
  using enum ArrowShape;
  constexpr std::array<std::pair<std::string_view, Arrow>, 16> kNames{
      {{"invempty", {kInverse, true}},
       {"empty", {kNormal, true}},
       {"ediamond", {kDiamond, true}},
       {"open", {kVee}},
       {"halfopen", {kVee, false, true, false}},
       {"none", {kNone}},
       {"normal", {kNormal}},
       {"inv", {kInverse}},
       {"vee", {kVee}},
       {"crow", {kCrow}},
       {"dot", {kDot}},
       {"diamond", {kDiamond}},
       {"box", {kBox}},
       {"tee", {kTee}},
       {"curve", {kBow}},
       {"icurve", {kInverseBow}}}};
  const auto take = [&](char modifier) {
    const bool found = name.starts_with(modifier) && !name.starts_with("open");
    name.remove_prefix(found ? 1 : 0);
    return found;
  };
  Arrows arrows;
  for (std::size_t read = 0; read < arrows.parts.size() && (read == 0 || !name.empty()); ++read) {
    const bool open = take('o'), only_left = take('l'), only_right = take('r');
    const auto known = std::find_if(kNames.begin(), kNames.end(),
                                    [&](const auto& entry) { return name.starts_with(entry.first); });
    if (known == kNames.end()) return {{Arrow{kNormal}}, 1};
    name.remove_prefix(known->first.size());
    const Arrow& plain = known->second;
    arrows.parts[read] = {plain.shape, plain.open || open, !only_right, plain.right && !only_left};
    if (plain.shape != kNone) arrows.count = static_cast<int>(read) + 1;
  }
  return arrows;
}

}  // namespace opweave
