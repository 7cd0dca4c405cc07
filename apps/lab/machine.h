#pragma once

#include "lab/json.h"

#include <string>
#include <vector>

namespace app
{

// What a reader needs in order to judge a timing.
struct Machine {
    std::string cpu;
    std::vector<std::string> cpu_features; // those that our kernels use in this run
    std::string compiler;
    std::string build_type;
};

Machine this_machine();
std::string text_of(const Machine &machine);
Json json_of(const Machine &machine);

} // namespace app
