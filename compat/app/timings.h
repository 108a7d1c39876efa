// A released path of this header.
#pragma once

#include "engine/timings.h"
