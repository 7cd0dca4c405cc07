#pragma once

#include "common/handles.h"

#include <aketls/trust.h>

namespace app
{

// Which peers an endpoint accepts.
struct Trust {
    Trust() = default;
    // Not explicit: a list of certificates is the simplest trust.
    Trust(Certificates trusted) : certificates(std::move(trusted)) {}

    Certificates certificates; // pins and CAs; may be empty
    Crl crls;                  // a list; may be empty
    std::unique_ptr<aketls_policy, void (*)(aketls_policy *)> policy{nullptr, aketls_policy_free};
};

} // namespace app
