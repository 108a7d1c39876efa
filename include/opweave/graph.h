// Graph, and GraphBuilder, which assembles one from nodes, edges and groups.
#pragma once

#include "core/graph_builder.h"
