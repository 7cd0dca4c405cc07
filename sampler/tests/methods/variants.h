// Every method with each of its options, for the tests that all of them must pass.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "methods/sampler.h"

struct Variant {
    std::string name;
    gauss_config config; // without σ
    // A width at which the method is still quick to set up.
    const char *large_sigma;

    gauss_config at(const char *sigma, const char *seed = "aketls") const
    {
        gauss_config result = seeded(config, seed);
        result.sigma = sigma;
        return result;
    }
};

inline std::ostream &operator<<(std::ostream &out, const Variant &variant)
{
    return out << variant.name;
}

inline std::vector<Variant> exact_variants()
{
    const auto plain = [](const char *method) { return config_of(method, nullptr); };
    const auto with = [&](const char *method, auto gauss_config::*option, auto value) {
        gauss_config config = plain(method);
        config.*option = value;
        return config;
    };
    const char *discrete = "discrete-ziggurat";
    return {
        {"ziggurat", plain("ziggurat"), "1e17"},
        {"discrete_ziggurat", plain(discrete), "1e15"},
        {"discrete_ziggurat_8", with(discrete, &gauss_config::rectangles, 8U), "1e9"},
        {"discrete_ziggurat_no_line", with(discrete, &gauss_config::no_straight_line, true), "1e9"},
        {"discrete_ziggurat_table", with(discrete, &gauss_config::weight_table, true), "3000"},
        {"cdt", plain("cdt"), "3000"},
        {"bernoulli", plain("bernoulli"), "3.82e15"},
        {"knuth_yao", plain("knuth-yao"), "1000"},
        {"knuth_yao_shuffle", with("knuth-yao", &gauss_config::shuffle, true), "300"},
        {"rejection", plain("rejection"), "1e15"},
        {"rejection_table", with("rejection", &gauss_config::weight_table, true), "3000"},
        {"convolution", plain("convolution"), "1e9"},
    };
}

inline std::vector<Variant> all_variants()
{
    std::vector<Variant> variants = exact_variants();
    variants.push_back({"ziggurat_rounded", config_of("ziggurat-rounded", nullptr), "1e17"});
    return variants;
}
