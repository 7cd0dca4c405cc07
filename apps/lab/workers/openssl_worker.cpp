// The worker for OpenSSL. It is built once for the system's, and once for a newer one.
#include "lab/openssl_contender.h"
#include "lab/workers/worker.h"

int main(int argc, char **argv)
{
    const auto make_contender = [](const app::Job &job) {
        return app::make_openssl_contender(
            {job.keys, job.certificates, job.auth, job.ca, job.suite, job.group});
    };
    return app::run_worker(make_contender, argc, argv);
}
