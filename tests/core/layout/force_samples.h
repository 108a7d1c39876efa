// Networks and crowds that are awkward for the passes of the force layout.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "core/layout/force/backends.h"

namespace opweave::test {

struct ForceSample {
  std::string name;
  int nodes;
  std::vector<force::Arc> arcs{};
  std::vector<force::Pin> pins{};

  [[nodiscard]] force::Job job() const { return {nodes, arcs, pins, Effort::kFast, 7, {0, 0.2F}}; }
};

inline std::vector<ForceSample> force_samples() {
  std::mt19937 random(1);
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  ForceSample star{"star", 1200}, chain{"chain", 150}, hubs{"hubs", 700}, dense{"dense", 70},
      pinned{"pinned", 300};
  for (int v = 1; v < star.nodes; ++v) star.arcs.push_back({0, v, 1});
  for (int v = 1; v < chain.nodes; ++v) chain.arcs.push_back({v - 1, v, 0.1F + 0.5F * static_cast<float>(v)});
  // Rows just below, at and above each length at which the order of their sum changes, and parallel arcs.
  const int degrees[] = {31, 32, 33, 255, 256, 257, 600};
  for (int hub = 0; hub < std::ssize(degrees); ++hub)
    for (int i = 0; i < degrees[hub]; ++i) hubs.arcs.push_back({hub, 20 + i, 1});
  for (int v = 8; v < hubs.nodes; ++v) {
    const int other = 7 + below(v - 7);
    hubs.arcs.push_back({other, v, 1 + static_cast<float>(below(3))});
    if (v % 5 == 0) hubs.arcs.push_back({v, other, 0.5F});
  }
  for (int v = 0; v < dense.nodes; ++v)
    for (int other = 0; other < v; ++other) dense.arcs.push_back({other, v, 1});
  // Several trees and some nodes without an arc, which only their pins make one network.
  for (int v = 0; v < pinned.nodes; ++v) {
    const bool is_root = v % 50 < 3;
    if (!is_root) pinned.arcs.push_back({v - 1 - below(v % 50 - 2), v, 1});
    pinned.pins.push_back(
        {{static_cast<float>(below(30)), static_cast<float>(below(30))}, is_root || v % 11 == 0});
  }
  ForceSample all_pinned{"all pinned", 40};
  for (int v = 0; v < all_pinned.nodes; ++v) all_pinned.pins.push_back({{static_cast<float>(v), 0}, true});
  return {star, chain, hubs, dense, pinned, all_pinned, {"pair", 2, {{1, 0, 1}}}};
}

// Nodes of many sizes, which overlap a little, or lie in one heap. A few are pinned.
struct CrowdSample {
  CrowdSample(int nodes, std::uint32_t seed) {
    std::mt19937 random(seed);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    for (int v = 0; v < nodes; ++v) {
      centre.push_back(v % 16 == 1 ? Point{-500, 700}
                                   : Point{below(150'000) - 75'000, below(100'000) - 50'000});
      size.push_back(v % 400 == 7 ? Size{9000, 5000} : Size{2 + below(1500), 2 + below(600)});
      pinned.push_back(v % 97 == 1);
    }
  }
  [[nodiscard]] force::Crowding crowding() const { return {centre, size, pinned}; }

  std::vector<Point> centre;
  std::vector<Size> size;
  std::vector<std::uint8_t> pinned;
};

inline ::testing::AssertionResult same_bits(const std::vector<Vector>& a, const std::vector<Vector>& b) {
  if (a.size() != b.size()) return ::testing::AssertionFailure() << a.size() << " against " << b.size();
  for (std::size_t v = 0; v < a.size(); ++v)
    if (!std::isfinite(a[v].x + a[v].y) || std::memcmp(&a[v], &b[v], sizeof(Vector)) != 0)
      return ::testing::AssertionFailure()
             << "node " << v << ": " << a[v].x << ", " << a[v].y << " against " << b[v].x << ", " << b[v].y;
  return ::testing::AssertionSuccess();
}

}  // namespace opweave::test
