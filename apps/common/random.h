#pragma once

#include "common/handles.h"

#include <mbedtls/ctr_drbg.h>
#include <mbedtls/entropy.h>

namespace app
{

// A generator seeded by the operating system. Pass `generate` and `context()` to Mbed TLS.
class Random
{
public:
    static constexpr auto generate = mbedtls_ctr_drbg_random;

    Random();
    void *context() const { return drbg_.get(); }

private:
    Handle<mbedtls_entropy_context, mbedtls_entropy_init, mbedtls_entropy_free> entropy_;
    Handle<mbedtls_ctr_drbg_context, mbedtls_ctr_drbg_init, mbedtls_ctr_drbg_free> drbg_;
};

} // namespace app
