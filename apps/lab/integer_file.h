// Integers from a text file, as people and their programs write them. docs/lab.md has the format.
#pragma once

#include "lab/text_file.h"

#include <cstdint>
#include <functional>
#include <vector>

namespace app
{

// Hands every value to `sink`, in order and in constant memory. Anything malformed or ambiguous
// is an Error that names the line and the value; `sink` may have seen it, and more, by then.
void read_integers(TextFile &file, const std::function<void(const std::vector<int64_t> &)> &sink);

} // namespace app
