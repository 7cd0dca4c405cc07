#pragma once

#include "aketls/event_loop.h"

namespace app
{

// Standard input and output as a stream, whether they are pipes, files, devices or a terminal.
// At a terminal, the end of the output also ends the input, so that nobody is left typing.
std::unique_ptr<Stream> make_stdio_stream(Loop &loop);

} // namespace app
