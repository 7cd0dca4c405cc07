// libFuzzer's entry points. It passes over --target=NAME, as over any argument with two dashes.
#include <stdexcept>

#include "targets.h"

static fuzz::Target *chosen;

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    constexpr std::string_view flag = "--target=";
    const std::string_view first = *argc > 1 ? (*argv)[1] : "";
    if (first.substr(0, flag.size()) != flag) {
        throw std::invalid_argument("the first argument must be --target=NAME");
    }
    chosen = &fuzz::find_target(first.substr(flag.size()));
    chosen({}); // makes the keys, which no input should get the credit for
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen({data, data + size});
    return 0;
}
