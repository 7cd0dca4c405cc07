// The Gaussian sampler library, with exceptions.
#pragma once

#include "common/error.h"

#include <gauss/gauss.h>

#include <functional>
#include <memory>
#include <vector>

namespace app
{

// A request that is well formed, but beyond this method's range of σ or the limit on tables.
struct Unsuitable : UsageError {
    using UsageError::UsageError;
};

// Takes the next samples, and returns whether it wants more.
using SampleSink = std::function<bool(const std::vector<int64_t> &)>;

class Sampler
{
public:
    // Samples of one fill: they stay in the first-level cache.
    static constexpr size_t block_size = 4096;

    // A refusal is a UsageError with the library's message.
    explicit Sampler(const gauss_config &config);

    const gauss_report &report() const { return *gauss_describe(sampler_.get()); }
    void draw(size_t count, const SampleSink &sink);

private:
    std::unique_ptr<gauss_sampler, void (*)(gauss_sampler *)> sampler_{nullptr, gauss_free};
    std::vector<int64_t> block_;
};

// The default comes first.
std::vector<const gauss_method_info *> all_methods();

// The strings must outlive the result.
gauss_config config_of(const char *method, const std::string &sigma);

// Reads σ as the library does, or throws a UsageError.
double parse_sigma(const std::string &sigma);

// Whether a sampler that was asked for `sigma` samples at another.
bool departs_from(const gauss_report &report, const std::string &sigma);

// log2 of the bound on the distance, rounded up to one decimal so that it stays a bound.
double shown_distance(const gauss_report &report);

} // namespace app
