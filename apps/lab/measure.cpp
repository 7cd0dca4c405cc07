#include "lab/measure.h"

#include "common/error.h"
#include "lab/machine.h"

#include <algorithm>
#include <numeric>

namespace app
{
namespace
{

constexpr size_t warm_up_count = 10;
constexpr size_t round_count = 25;
constexpr int max_turns = 8;

struct Series {
    std::array<std::vector<double>, 2> side_us;
    std::vector<double> total_us;
    std::array<size_t, 2> bytes_sent{};
    std::vector<size_t> flight_bytes;
};

void time_handshake(Series &series, Contender &contender)
{
    std::array<double, 2> us{};
    std::array<bool, 2> done{};
    const auto timed = [&us](Side side, auto step) {
        const double start = thread_cpu_us();
        step();
        us[side] += thread_cpu_us() - start;
    };

    contender.reset();
    series.bytes_sent = {};
    series.flight_bytes.clear();
    for (const Side side : both_sides) {
        timed(side, [&] { contender.create(side); });
    }
    for (int turn = 0; !done[client_side] || !done[server_side]; turn++) {
        const Side side = both_sides[turn % 2];
        if (turn == max_turns) {
            throw Error(contender.label().name + ": the handshake is stuck");
        }
        if (!done[side]) {
            timed(side, [&] { done[side] = contender.advance(side); });
        }
        if (const size_t flight = contender.bytes_sent(side) - series.bytes_sent[side]) {
            series.flight_bytes.push_back(flight);
            series.bytes_sent[side] += flight;
        }
    }
    contender.verify();
    for (const Side side : both_sides) {
        timed(side, [&] { contender.destroy(side); });
        series.side_us[side].push_back(us[side]);
    }
    series.total_us.push_back(us[client_side] + us[server_side]);
}

std::vector<Series> run_rounds(const std::vector<std::unique_ptr<Contender>> &contenders,
                               size_t count)
{
    std::vector<Series> series(contenders.size());
    for (size_t first = 0; first < count; first += round_count) {
        for (size_t row = 0; row < contenders.size(); row++) {
            for (size_t i = first; i < std::min(count, first + round_count); i++) {
                time_handshake(series[row], *contenders[row]);
            }
        }
    }
    return series;
}

} // namespace

Spread spread_of(std::vector<double> values)
{
    const size_t count = values.size();
    std::sort(values.begin(), values.end());
    return {std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count),
            values[count / 2], values[count * 99 / 100]};
}

std::vector<Measurement> measure(const std::vector<std::unique_ptr<Contender>> &contenders,
                                 size_t count)
{
    run_rounds(contenders, warm_up_count);
    std::vector<Measurement> results;
    for (const Series &series : run_rounds(contenders, count)) {
        results.push_back(
            {contenders[results.size()]->label(),
             {spread_of(series.side_us[client_side]), spread_of(series.side_us[server_side])},
             spread_of(series.total_us),
             series.bytes_sent,
             series.flight_bytes});
    }
    return results;
}

} // namespace app
