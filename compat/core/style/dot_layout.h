// A released path of this header.
#pragma once

#include "core/dot/as_written.h"
