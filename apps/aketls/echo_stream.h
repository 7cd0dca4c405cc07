#pragma once

#include "aketls/event_loop.h"

namespace app
{

// A stream that reads back what is written to it. It has no buffer: a write stays pending until
// all of it has been read, which passes back-pressure through.
std::unique_ptr<Stream> make_echo_stream(Loop &loop);

} // namespace app
