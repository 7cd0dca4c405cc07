// The worker for every suite of the patched Mbed TLS.
#include "common/error.h"
#include "common/random.h"
#include "lab/mbedtls_contender.h"
#include "lab/workers/worker.h"

namespace app
{
namespace
{

void load(const Certificates &certificates, const std::string &path)
{
    check(mbedtls_x509_crt_parse_file(certificates.get(), path.c_str()), path);
}

std::unique_ptr<Contender> make_contender(const Job &job)
{
    MbedtlsSetup setup;
    setup.auth = job.auth;
    setup.suite = job.suite;
    setup.group = job.group;
    for (const Side side : both_sides) {
        const Identity &identity = setup.identities[side];
        load(identity.chain, job.certificates[side]);
        check(mbedtls_pk_parse_keyfile(identity.key.get(), job.keys[side].c_str(), nullptr,
                                       system_random, nullptr),
              job.keys[side]);
    }
    if (job.auth == Auth::ca) {
        load(setup.ca, job.ca);
    }
    return make_mbedtls_contender(std::move(setup));
}

} // namespace
} // namespace app

int main(int argc, char **argv)
{
    return app::run_worker(app::make_contender, argc, argv);
}
