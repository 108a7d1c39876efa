// All of the public C++ API. See docs/cpp.md.
#pragma once

#include "opweave/diagram.h"
#include "opweave/errors.h"
#include "opweave/graph.h"
