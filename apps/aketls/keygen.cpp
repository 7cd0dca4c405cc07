// aketls keygen: makes a private key and its unsigned certificate.
#include "aketls/commands.h"
#include "aketls/files.h"
#include "common/certificate.h"
#include "common/identity.h"
#include "common/text.h"

#include <fmt/core.h>

namespace app
{
namespace
{

struct Options {
    std::string name;
    std::string prefix;
    std::string set = "ake2048";
    long days = 365;
    bool force = false;
};

void run(const Options &options)
{
    const Identity identity = generate_identity(options.name, options.set, options.days);
    const std::string prefix = options.prefix.empty() ? options.name : options.prefix;
    write_files({{prefix + ".key", to_pem(*identity.key), 0600},
                 {prefix + ".crt", to_pem(*identity.chain), 0644}},
                options.force);
    print(fmt::format("{0}.key: private {1} key; keep it secret\n"
                      "{0}.crt: certificate of {2} until {3}; give it to peers\n"
                      "fingerprint {4}\n",
                      prefix, options.set, name_of(*identity.chain),
                      to_string(identity.chain->valid_to), fingerprint_of(*identity.chain)));
}

} // namespace

void define_keygen(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("keygen", "Make a private key and its certificate");
    command.text("NAME", "", options->name, "The DNS name or IP address to certify").required();
    command.text("--out", "PREFIX", options->prefix,
                 "Write PREFIX.key and PREFIX.crt (default: NAME)");
    command.text("--set", "SET", options->set, "Parameter set");
    command.integer("--days", options->days, 1, 36500, "Days until the certificate expires");
    command.flag("--force", options->force, "Replace existing files");
    command.action([options] { run(*options); });
}

} // namespace app
