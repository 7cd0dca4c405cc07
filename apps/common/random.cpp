#include "common/random.h"

#include <mbedtls/entropy.h>

#include <sys/random.h>

#include <cerrno>

namespace app
{

int system_random(void *, unsigned char *out, size_t size) noexcept
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = getrandom(out + done, size - done, 0);
        if (count > 0) {
            done += static_cast<size_t>(count);
        } else if (count == 0 || errno != EINTR) {
            return MBEDTLS_ERR_ENTROPY_SOURCE_FAILED;
        }
    }
    return 0;
}

} // namespace app
