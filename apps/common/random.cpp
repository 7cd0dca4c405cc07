#include "common/random.h"

#include "common/error.h"

namespace app
{

Random::Random()
{
    check(mbedtls_ctr_drbg_seed(drbg_.get(), mbedtls_entropy_func, entropy_.get(), nullptr, 0),
          "cannot seed the random generator");
}

} // namespace app
