#include "aketls/endpoint_options.h"

#include "aketls/loader.h"

namespace app
{

void EndpointOptions::define(Command command)
{
    command.text("--key", "FILE", key_, "Our private key").required();
    command.text("--cert", "FILE", certificate_, "Our certificate").required();
    command.list("--trust", "PATH", trust_, "File, bundle or folder of trusted peers; may repeat")
        .required();
    command.seconds("--handshake-timeout", handshake_seconds_, 0.001,
                    "Limit for the whole handshake");
    command.seconds("--idle-timeout", idle_seconds_, 0, "Limit for silence; 0 for none");
}

Config EndpointOptions::load_config(Role role, Config::PeerCheck peer_check) const
{
    Identity identity = load_identity(key_, certificate_);
    return {role, std::move(identity), load_trust(trust_), std::move(peer_check)};
}

Timeouts EndpointOptions::timeouts() const
{
    const auto duration = [](double seconds) {
        return std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
    };
    return {duration(handshake_seconds_), duration(idle_seconds_)};
}

} // namespace app
