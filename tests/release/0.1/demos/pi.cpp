// The program around pi.hpp.
#include "pi.hpp"

#include "programs.hpp"

int main(int argc, char** argv) { return demo::run_pi("pi", argc, argv, demo::estimate_pi); }
