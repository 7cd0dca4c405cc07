#pragma once

#include "aketls/net/stream.h"

#include <memory>

namespace app
{

// Reads back what was written, one write at a time. Only its owner's own calls can unblock it, so
// it takes no task.
std::unique_ptr<Stream> make_echo_stream();

} // namespace app
