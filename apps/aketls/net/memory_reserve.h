// Memory that is held back for the day when allocations fail, as under `ulimit -v`. A failing `new`
// then draws on it, and the process takes on no more until it has been made good. Threads share it.
#pragma once

#include <cstddef>

namespace app
{

// Whether the process has a limit on its address space or data. The first answer stands.
bool is_memory_capped();

// Without this call, both questions below are answered with yes.
void hold_memory_reserve(size_t threads);

// Whether the whole reserve is there.
bool has_memory_for_newcomers();

// Whether each thread could still hold what it reads. An open connection waits until that is so.
bool has_memory_for_data();

} // namespace app
