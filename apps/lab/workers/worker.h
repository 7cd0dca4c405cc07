// A worker is a process that holds one TLS configuration and measures it on request, so that
// scripts/bench.sh can let several libraries take turns. docs/lab-bench.md gives the protocol.
#pragma once

#include "lab/contender.h"

namespace app
{

// A worker's arguments.
struct Job {
    Auth auth;
    std::string suite, group;
    // Paths of PEM files. The arrays are indexed by Side.
    std::array<std::string, 2> keys, certificates;
    std::string ca;
};

// The body of main(). Answers commands until standard input ends.
int run_worker(std::unique_ptr<Contender> (*make_contender)(const Job &), int argc,
               char **argv) noexcept;

} // namespace app
