// Cuts names short so that they can still be told apart.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opweave {

// Each of `names`, which must be distinct, in at most `limit` characters, with ellipses for the rest.
// A path first loses the parts that most of the others have too, so that
// `model.layers.3.self_attn.q_proj.weight` becomes `…3.self_attn.q_proj…`. What is still too long loses its
// middle, unless that is where it differs from another name.
std::vector<std::string> abbreviated(std::span<const std::string_view> names, std::size_t limit);

}  // namespace opweave
