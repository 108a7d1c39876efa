// Spells the messages of xla/xla_data.proto as HLO's text does. All throw proto::Error.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph_builder.h"
#include "importers/proto/wire.h"

namespace opweave::hlo {

// The values of a repeated field.
std::vector<std::int64_t> integers(std::string_view message, std::uint32_t tag);

// `f32[8,<=16]` or `(f32[8], s32[])` for a ShapeProto.
std::string spell_shape(std::string_view shape, int depth = 0);
// `{1,0}`, without tiles. Empty for a scalar or a tuple.
std::string spell_layout(std::string_view shape);

// A StackFrameIndexProto.
class StackFrames {
 public:
  explicit StackFrames(std::string_view index = {});
  // "file:line", or empty for an id that is no frame's.
  [[nodiscard]] std::string source_of(std::uint64_t frame_id) const;

 private:
  std::vector<std::string_view> files_, locations_, frames_;
};

// Appends the attributes that tell what an instruction computes, from the fields of its HloInstructionProto.
void add_attributes(std::string_view opcode, std::span<const proto::Field> fields, GraphBuilder& builder,
                    std::vector<Attr>& attrs);

}  // namespace opweave::hlo
