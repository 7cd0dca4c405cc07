// Finding and describing AKE15's parameter sets.
#pragma once

#include <ake/ake15.h>
#include <mbedtls/pk.h>

#include <string>

namespace app
{

constexpr const char *default_set = "ake2048";

// Throws a UsageError that lists the choices if there is no such set.
const ake15_set *set_named(const std::string &name);

// Null unless the key is AKE15.
const ake15_set *set_of(const mbedtls_pk_context &key);

// Sentences that name a weak set and say what is wrong with it.
std::string describe_weak_set(const ake15_set *set);

// To end a message about an unknown set. It is empty unless this build leaves some out.
const char *note_on_omitted_sets();

} // namespace app
