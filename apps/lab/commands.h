// The subcommands of aketls-lab. Each is defined in the file of its name.
#pragma once

#include "common/command_line.h"

namespace app
{

void define_handshake(Command program);

} // namespace app
