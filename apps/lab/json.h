// Include <nlohmann/json.hpp>, which is slow to compile, only where a value is made.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace app
{

using Json = nlohmann::ordered_json;

} // namespace app
