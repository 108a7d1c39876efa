// A layout as sections of an .opw file. The reader and the check throw InputError.
#pragma once

#include "core/layout/layout.h"
#include "render/output/sections.h"

namespace opweave::opw {

void add_layout(SectionWriter& out, const Layout& layout);
Layout read_layout(const SectionReader& in);
// That it is the layout of a graph with so many nodes, edges and groups.
void check_layout(const SectionReader& in, const Layout& layout, std::size_t nodes, std::size_t edges,
                  GroupId groups);

}  // namespace opweave::opw
