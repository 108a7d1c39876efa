// InputError, UsageError, MachineError and Cancelled, which are all that the library throws besides
// std::bad_alloc.
#pragma once

#include "core/error.h"
