// aketls show: summarises keys and certificates. It prints nothing secret.
#include "aketls/commands.h"
#include "aketls/loader.h"
#include "common/certificate.h"
#include "common/parameter_set.h"
#include "common/text.h"

#include <aketls/tls.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace app
{
namespace
{

using Json = nlohmann::ordered_json;

struct Options {
    std::vector<std::string> files;
    bool json = false;
};

Json describe(const std::string &file, const char *type, const mbedtls_pk_context &key)
{
    const ake15_set *set = set_of(key);
    const char *weakness = set != nullptr ? ake15_set_weakness(set) : nullptr;
    return {{"file", file},
            {"type", type},
            {"algorithm", mbedtls_pk_get_name(&key)},
            {"set", set != nullptr ? Json(ake15_set_name(set)) : Json()},
            {"strength", set != nullptr ? Json(ake15_set_strength(set)) : Json()},
            {"weakness", weakness != nullptr ? Json(weakness) : Json()}};
}

Json describe(const std::string &file, const mbedtls_x509_crt &certificate)
{
    const bool is_signed = aketls_crt_is_unsigned(&certificate) == 0;
    Json entry = describe(file, "certificate", certificate.pk);
    entry["names"] = names_of(certificate);
    entry["subject"] = to_string(certificate.subject);
    entry["signed"] = is_signed;
    entry["issuer"] = is_signed ? Json(to_string(certificate.issuer)) : Json();
    entry["ca"] = mbedtls_x509_crt_get_ca_istrue(&certificate) == 1;
    entry["not_before"] = to_string(certificate.valid_from);
    entry["not_after"] = to_string(certificate.valid_to);
    entry["expired"] = mbedtls_x509_time_is_past(&certificate.valid_to) != 0;
    entry["fingerprint"] = fingerprint_of(certificate);
    return entry;
}

std::string as_text(const std::string &field, const Json &value)
{
    if (field == "strength") {
        return value.dump() + " bits, estimated";
    }
    if (value.is_boolean()) {
        return value.get<bool>() ? "yes" : "no";
    }
    if (value.is_string()) {
        return escape(value.get<std::string>());
    }
    std::vector<std::string> items;
    for (const Json &item : value) {
        items.push_back(quote(item.get<std::string>()));
    }
    return join(items, " ");
}

void run(const Options &options)
{
    Json entries = Json::array();
    for (const std::string &file : options.files) {
        const Contents contents = load_contents(file);
        for (const Key &key : contents.keys) {
            entries.push_back(describe(file, "private key", *key));
        }
        for (const mbedtls_x509_crt *certificate : contents.certificates) {
            entries.push_back(describe(file, *certificate));
        }
    }
    if (options.json) {
        const bool ascii_only = true;
        print(entries.dump(2, ' ', ascii_only, Json::error_handler_t::replace) + '\n');
        return;
    }
    std::vector<std::string> blocks;
    for (const Json &entry : entries) {
        std::string &block = blocks.emplace_back();
        for (const auto &field : entry.items()) {
            if (!field.value().empty()) {
                block +=
                    fmt::format("{:<13}{}\n", field.key(), as_text(field.key(), field.value()));
            }
        }
    }
    print(join(blocks, "\n"));
}

} // namespace

void define_show(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("show", "Summarise keys and certificates");
    command.list("FILE", "", options->files, "Keys, certificates or bundles").required();
    command.flag("--json", options->json, "Print JSON");
    command.action([options] { run(*options); });
}

} // namespace app
