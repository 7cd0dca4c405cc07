// What `aketls-lab exchange` times for one parameter set.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace app
{

// Keys and tables are made beforehand, so a call does only the work to be timed.
struct ExchangeRow {
    std::string name;
    // Runs both parties, and returns whether their keys are equal.
    std::function<bool()> exchange;
    // Draws one polynomial of width β. Only the paper's implementations have it.
    std::function<void()> draw_beta;
};

// The names of the library's sets.
std::vector<std::string> exchange_sets();

// "original" and "optimized" if the set is one of the paper's, and then "aketls".
std::vector<ExchangeRow> exchange_rows(const std::string &set);

} // namespace app
