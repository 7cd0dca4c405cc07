#pragma once

#include <cstddef>

namespace app
{

// The kernel's generator, as a callback for Mbed TLS that needs no context. It leaves no state in
// the process to lock, fork or read, and avoids CTR_DRBG's AES, which uses tables on some CPUs.
int system_random(void *, unsigned char *out, size_t size) noexcept;

} // namespace app
