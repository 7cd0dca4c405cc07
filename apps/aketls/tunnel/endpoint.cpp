#include "aketls/tunnel/endpoint.h"

#include "aketls/pki/verdict.h"
#include "aketls/tls/session.h"
#include "aketls/tunnel/config_file.h"
#include "aketls/tunnel/process.h"
#include "common/error.h"
#include "common/text.h"

#include <algorithm>
#include <map>

namespace app
{
namespace
{

constexpr size_t max_config_bytes = size_t{1} << 20;
constexpr std::chrono::seconds start_up_look_up_time{1};

bool is_reloaded(const Setting &setting)
{
    return Credentials::has_flag(setting.name);
}

// The settings that a reload leaves as they are.
std::map<std::string, std::string> fixed_in(const std::vector<Setting> &settings)
{
    std::map<std::string, std::string> fixed;
    for (const Setting &setting : settings) {
        if (!is_reloaded(setting)) {
            fixed[setting.name] = setting.value;
        }
    }
    return fixed;
}

// A certificate has neither the last dot of an absolute name, nor an IPv6 address's zone.
std::string as_in_a_certificate(std::string name)
{
    if (name.find(':') != std::string::npos) {
        name.erase(std::min(name.find('%'), name.size()));
    } else if (name.size() > 1 && name.back() == '.') {
        name.pop_back();
    }
    return name;
}

} // namespace

void Endpoint::define(Command command, EndpointOptions options, std::function<void(Endpoint &)> run)
{
    const auto arguments = std::make_shared<Arguments>(Arguments{command, std::move(options), {}});
    arguments->options.define(command);
    if (!arguments->options.is_probe) {
        command.text("--config", "FILE", arguments->config_path,
                     "Read flags from lines of NAME = VALUE");
        command.flag("--check", arguments->check, "Load and check everything, and then exit");
    }
    command.action([arguments, run = std::move(run)] {
        Endpoint endpoint(*arguments);
        if (arguments->check) {
            log_line("the configuration is valid");
        } else {
            run(endpoint);
        }
    });
}

std::vector<Setting> Endpoint::Arguments::read_settings(Waiting waiting) const
{
    if (config_path.empty()) {
        return {};
    }
    const SecretBytes bytes = InputFile(config_path, max_config_bytes, waiting).read_all();
    return parse_config_file(std::string(bytes.begin(), bytes.end()), config_path);
}

EndpointOptions Endpoint::Arguments::with(const std::vector<Setting> &settings) const
{
    EndpointOptions merged = options;
    command.apply(settings, "connect", [&](Command fresh) { merged.define(fresh); });
    return merged;
}

Endpoint::Endpoint(Arguments arguments)
    : arguments_(std::move(arguments)), settings_(arguments_.read_settings(Waiting::allowed)),
      options_(arguments_.with(settings_))
{
    options_.validate();
    use_small_stacks();
    if (!options_.listen.empty() && !arguments_.check) {
        stop_cleanly_from_now();
    }
    set_log_format(options_.log_format == "json" ? LogFormat::json : LogFormat::text);
    if (!options_.listen.empty()) {
        const bool must_be_local =
            options_.role == Role::client && !options_.allow_remote_plaintext;
        listen_addresses_ =
            Target{Address::parse(options_.listen), must_be_local ? "--listen" : nullptr}.look_up();
    }
    if (!options_.metrics.empty()) {
        metrics_addresses_ = resolve(Address::parse(options_.metrics));
    }
    make_profile();
    check_target();
    auto identities = options_.credentials.load_identities(Waiting::allowed);
    config_ = make_config(std::move(identities),
                          std::make_shared<Trust>(load_trust(options_.credentials.trust())));
    // A name that no session would take is better refused now.
    const Session trial(config_, profile_.server_name, Session::Buffers::own);
}

void Endpoint::make_profile()
{
    const bool is_server = options_.role == Role::server;
    profile_.role = options_.role;
    profile_.timeouts = {from_seconds(options_.handshake_timeout),
                         from_seconds(options_.connect_timeout),
                         from_seconds(options_.idle_timeout)};
    profile_.keepalive_seconds = static_cast<int>(options_.keepalive);
    if (!options_.target.empty()) {
        profile_.target = {Address::parse(options_.target),
                           is_server && !options_.allow_remote_plaintext ? "--forward" : nullptr};
    }
    if (!is_server) {
        profile_.server_name = as_in_a_certificate(
            options_.server_name.empty() ? profile_.target->address.host : options_.server_name);
    }
    profile_.accepts_proxy_header = options_.accept_proxy_protocol;
    profile_.sends_proxy_header = options_.send_proxy_protocol;
    if (!options_.key_log.empty() && !arguments_.check) {
        profile_.key_log = std::make_shared<KeyLog>(options_.key_log);
    }
}

// A name that does not resolve yet is no reason not to start. One that plainly breaks the rule for
// plaintext is, so it gets a moment to answer.
void Endpoint::check_target() const
{
    if (!profile_.target) {
        return;
    }
    const Target &target = *profile_.target;
    if (arguments_.check || !target.address.has_name()) {
        target.look_up();
    } else if (target.plaintext_flag != nullptr) {
        Loop loop;
        Helper helper(loop);
        Timer timer(loop);
        timer.set(Clock::now() + start_up_look_up_time, [&loop] { loop.stop(); });
        helper.run([target] { target.look_up(); },
                   [&loop](const std::exception_ptr &error) {
                       loop.stop();
                       if (error) {
                           std::rethrow_exception(error);
                       }
                   });
        try {
            loop.run();
        } catch (const UsageError &) {
            throw;
        } catch (const Error &error) {
            log_line(std::string("aketls: warning: ") + error.what());
        }
    }
}

std::shared_ptr<const Config> Endpoint::make_config(std::shared_ptr<const Identities> identities,
                                                    std::shared_ptr<const Trust> trust) const
{
    for (size_t i = 0; i < identities->list.size(); i++) {
        warn_if_refused(*identities->list[i].chain, identities->certificate_paths[i], *trust,
                        options_.role == Role::server ? AKETLS_ROLE_SERVER : AKETLS_ROLE_CLIENT);
    }
    const auto config = std::make_shared<Config>(options_.role, options_.versions(),
                                                 std::move(identities), std::move(trust));
    if (!options_.listen.empty() && options_.session_cache > 0 && options_.session_lifetime > 0) {
        config->enable_resumption(static_cast<size_t>(options_.session_cache),
                                  from_seconds(options_.session_lifetime));
    }
    return config;
}

Endpoint::Reloaded Endpoint::reload(const Config &previous, const Credentials &credentials,
                                    std::atomic<bool> *is_at_keys) const
{
    Reloaded result = {nullptr, credentials, {}};
    const auto attempt = [&result](const auto &step) {
        try {
            step();
        } catch (const Error &error) {
            result.problems.emplace_back(error.what());
        }
    };
    attempt([&] {
        const std::vector<Setting> settings = arguments_.read_settings(Waiting::refused);
        try {
            const EndpointOptions fresh = arguments_.with(settings);
            fresh.validate();
            result.credentials = fresh.credentials;
        } catch (const Error &) {
            std::vector<Setting> lists;
            std::copy_if(settings.begin(), settings.end(), std::back_inserter(lists),
                         [&](const Setting &one) { return credentials.lists_peers(one.name); });
            result.credentials.narrow_to(arguments_.with(lists).credentials);
            throw;
        }
        if (fixed_in(settings) != fixed_in(settings_)) {
            log_line("aketls: warning: " + arguments_.config_path +
                     ": changes to other than keys and trust need a restart");
        }
    });
    // A line with a mistake may be meant to refuse someone, so it lets nobody new in.
    const bool has_mistake = !result.problems.empty();

    std::shared_ptr<const Identities> identities = previous.identities();
    if (is_at_keys != nullptr) {
        *is_at_keys = true;
        attempt([&] { identities = result.credentials.load_identities(Waiting::refused); });
        *is_at_keys = false;
    } else {
        result.problems.emplace_back("reading --key or --cert hangs; the old identities stay");
    }
    std::shared_ptr<const Trust> trust = previous.trust();
    attempt([&] {
        trust =
            std::make_shared<Trust>(reload_trust(result.credentials.trust(), *trust, has_mistake));
        result.problems.insert(result.problems.end(), trust->problems.begin(),
                               trust->problems.end());
    });
    result.config = make_config(std::move(identities), std::move(trust));
    return result;
}

} // namespace app
