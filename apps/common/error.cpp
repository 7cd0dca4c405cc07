#include "common/error.h"

#include <mbedtls/error.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace app
{

std::string describe_code(int code)
{
    std::array<char, 256> text{};
    mbedtls_strerror(code, text.data(), text.size());
    return text.data();
}

void check(int code, const std::string &what)
{
    if (code != 0) {
        throw Error(what + ": " + describe_code(code));
    }
}

void throw_errno(const std::string &what)
{
    const int code = errno;
    throw Error(what + ": " + std::generic_category().message(code));
}

} // namespace app
