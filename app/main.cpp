#include <vector>

#include "app/run.h"

int main(int argc, char** argv) { return opweave::run_program(std::vector<std::string>(argv, argv + argc)); }
