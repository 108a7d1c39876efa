#pragma once

#include "importers/program/program.h"

namespace opweave {

// Decides which scopes deserve a box.
//
// Ensures: every op has a scope, relative to its own body. An op without one has joined the scope that its
//          users share; scopes that hold all of a body, or only one op, are gone; and a scope whose only
//          content is another scope is one with it, named "outer/inner". An op that was alone in its scope
//          has the scope's path in its name or in the attribute `scope`. A call or a loop counts as the
//          ops of its body.
void settle_scopes(Program& program);

}  // namespace opweave
