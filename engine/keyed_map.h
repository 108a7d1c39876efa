// A picture of the whole map, with the overview as its key.
#pragma once

#include <optional>

#include "engine/document.h"
#include "render/output/key.h"

namespace opweave {

// Whether a graph is a network, and so large that its overview says more than its ops.
bool wants_overview(const Analyses& analyses);

class KeyedMap {
 public:
  // Whether the document shows every op of a large network, in a picture with room for a key.
  static bool suits(const Document& document, const Picture& picture);

  KeyedMap(const Document& document, Context& context);
  KeyedMap(const KeyedMap&) = delete;
  KeyedMap& operator=(const KeyedMap&) = delete;

  // The map, whose nodes have the key's colours from afar unless a style has given them their own.
  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const MapKey& key() const { return key_; }

 private:
  Document overview_;
  Scene overview_scene_;
  Styled styled_;
  Scene scene_;
  MapKey key_;
};

}  // namespace opweave
