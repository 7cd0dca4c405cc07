#include "common/parameter_set.h"

#include "common/error.h"
#include "common/text.h"

#include <aketls/tls.h>
#include <fmt/core.h>

namespace app
{

const ake15_set *set_named(const std::string &name)
{
    if (const ake15_set *set = ake15_set_by_name(name.c_str())) {
        return set;
    }
    std::vector<std::string> names;
    while (const ake15_set *set = ake15_set_by_index(names.size())) {
        names.emplace_back(ake15_set_name(set));
    }
    throw UsageError("unknown parameter set " + quote(name) + "; choose from " + join(names, ", ") +
                     note_on_omitted_sets());
}

const ake15_set *set_of(const mbedtls_pk_context &key)
{
    return ake15_set_by_name(aketls_pk_get_set_name(&key));
}

std::string describe_weak_set(const ake15_set *set)
{
    return fmt::format("the parameter set {} is weak. {}", ake15_set_name(set),
                       ake15_set_weakness(set));
}

const char *note_on_omitted_sets()
{
    return ake15_set_by_name("paper-1") != nullptr
               ? ""
               : " (this build leaves out paper-1 to paper-6, which need AKETLS_PAPER_SETS=ON)";
}

} // namespace app
