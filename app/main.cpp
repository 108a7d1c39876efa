#include <vector>

#include "app/run.h"
#include "core/threads.h"

int main(int argc, char** argv) {
  opweave::exit_cleanly_if_a_worker_fails();
  return opweave::run_program(std::vector<std::string>(argv, argv + argc));
}
