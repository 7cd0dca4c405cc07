// aketls-lab handshake: CPU time and bytes of mutually authenticated handshakes.
#include "common/text.h"
#include "lab/aketls_contender.h"
#include "lab/commands.h"
#include "lab/machine.h"
#include "lab/measure.h"
#include "lab/openssl_contender.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

namespace app
{
namespace
{

struct Options {
    std::vector<std::string> sets;
    long count = 1000;
    long pins = 1;
    bool hybrid = false;
    bool json = false;
};

struct Report {
    Machine machine;
    long count;
    std::vector<Measurement> rows; // pinned ake2048 is the first, and OpenSSL's the last

    // Of the means: AKE15's retries make its median flatter it.
    double ratio_to_openssl(const Measurement &row) const
    {
        return row.total_us.mean / rows.back().total_us.mean;
    }

    double ratio_to_ake2048(const Measurement &row) const
    {
        return row.total_us.mean / rows.front().total_us.mean;
    }
};

Json json_of(const Spread &us)
{
    return {{"mean", us.mean}, {"median", us.median}, {"p99", us.p99}};
}

std::string as_json(const Report &report)
{
    Json rows = Json::array();
    for (const Measurement &row : report.rows) {
        rows.push_back({{"name", row.label.name},
                        {"library", row.label.library},
                        {"suite", row.label.suite},
                        {"cpu_us",
                         {{"client", json_of(row.side_us[client_side])},
                          {"server", json_of(row.side_us[server_side])},
                          {"total", json_of(row.total_us)}}},
                        {"bytes",
                         {{"client", row.bytes_sent[client_side]},
                          {"server", row.bytes_sent[server_side]},
                          {"total", row.bytes_sent[client_side] + row.bytes_sent[server_side]}}},
                        {"flights", row.flight_bytes.size()},
                        {"flight_bytes", row.flight_bytes},
                        {"ratio_to_openssl", report.ratio_to_openssl(row)},
                        {"ratio_to_ake2048", report.ratio_to_ake2048(row)}});
    }
    const Json root = {
        {"machine", json_of(report.machine)}, {"count", report.count}, {"handshakes", rows}};
    return root.dump(2) + '\n';
}

std::string table_line(const char *name, const Spread &us, size_t bytes)
{
    return fmt::format("  {:<8}{:>9.1f}{:>9.1f}{:>9.1f}{:>9}\n", name, us.mean, us.median, us.p99,
                       bytes);
}

std::string as_text(const Report &report)
{
    std::string out = fmt::format("{}\nThread CPU time in microseconds, {} handshakes each\n",
                                  text_of(report.machine), report.count);
    for (const Measurement &row : report.rows) {
        const auto [client_bytes, server_bytes] = row.bytes_sent;
        out += fmt::format("\n{}: {}, {}\n", row.label.name, row.label.library, row.label.suite);
        out += fmt::format("{:>19}{:>9}{:>9}{:>9}\n", "mean", "median", "p99", "bytes");
        out += table_line("client", row.side_us[client_side], client_bytes);
        out += table_line("server", row.side_us[server_side], server_bytes);
        out += table_line("total", row.total_us, client_bytes + server_bytes);
        out += fmt::format(
            "  {} flights, {:.2f} times OpenSSL's mean, {:.2f} times pinned ake2048's\n",
            row.flight_bytes.size(), report.ratio_to_openssl(row), report.ratio_to_ake2048(row));
    }
    return out;
}

void run(const Options &options)
{
    const std::string baseline = "ake2048";
    std::set<std::string> sets(options.sets.begin(), options.sets.end());
    if (sets.empty()) {
        sets = {baseline, "ake4096"};
    }
    std::vector<std::unique_ptr<Contender>> contenders;
    contenders.push_back(make_aketls_contender({baseline}));
    if (options.pins > 1) {
        contenders.push_back(make_aketls_contender(
            {baseline, CertificateForm::pinned, KeyKind::plain, options.pins}));
    }
    for (const std::string &set : sets) {
        if (set != baseline) {
            contenders.push_back(make_aketls_contender({set}));
        }
        contenders.push_back(make_aketls_contender({set, CertificateForm::sent}));
        if (options.hybrid) {
            contenders.push_back(
                make_aketls_contender({set, CertificateForm::pinned, KeyKind::hybrid}));
        }
    }
    contenders.push_back(make_openssl_contender());

    const Report report{this_machine(), options.count,
                        measure(contenders, static_cast<size_t>(options.count))};
    print(options.json ? as_json(report) : as_text(report));
}

} // namespace

void define_handshake(Command program)
{
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("handshake", "Time handshakes beside OpenSSL's");
    command.list("--set", "SET", options->sets,
                 "Parameter set; may repeat (default: ake2048 and ake4096)");
    command.flag("--hybrid", options->hybrid, "Add a row with hybrid identities for each set");
    command.integer("--pins", options->pins, 1, 100000,
                    "Add an ake2048 row whose server pins this many clients");
    command.integer("--count", options->count, 1, 1000000, "Timed handshakes for each row");
    command.flag("--json", options->json, "Print JSON");
    command.action([options] { run(*options); });
}

} // namespace app
