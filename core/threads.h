// How many threads there are, and what to do where threads are scarce, as under `ulimit -u`, `ulimit -v` or a
// container's limit on processes. oneTBB ends the program if one of its workers cannot start, and Mesa's
// rasteriser hangs, so both are told beforehand how many threads they may have.
#pragma once

#include <functional>

namespace opweave {

// Runs `work` with this many threads for its parallel passes; 0 means one per core.
void with_threads(int threads, const std::function<void()>& work);
int thread_count();

// How many more threads could run at once, up to `wanted`. It finds out by starting them.
int count_startable_threads(int wanted);

// The most threads that parallel loops may use in this process, the caller's included.
int allowed_parallelism();

// Lowers that number if the calling thread's loops would need more workers than can start. Only the first
// call for a given number of workers costs anything.
void limit_workers_to_startable();

// A worker can still fail if another process takes the last threads first. After this call the program then
// exits with status 3 and a message, instead of aborting. It replaces std::terminate's handler, so it is for
// a program's main function, not for a library.
void exit_cleanly_if_a_worker_fails();

}  // namespace opweave
