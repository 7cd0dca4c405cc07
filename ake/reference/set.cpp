#include "reference/set.h"

#include <cmath>

namespace reference
{
namespace
{

// Of D[k].
double sigma(double k)
{
    return k / std::sqrt(2 * std::log(2.0));
}

Ring make_ring(size_t n, long bits, long deficit, const char *psi)
{
    return {n, NTL::power2_ZZ(bits) - deficit, NTL::conv<ZZ>(psi)};
}

Set paper_set(const char *name, const Ring &ring, long challenge_k, long log2_k)
{
    return {name, ring, Variant::a, 32, challenge_k, 1, 2 * log2_k, {}, {}, {}};
}

} // namespace

double Set::alpha()
{
    return sigma(4);
}

double Set::gamma() const
{
    return sigma(static_cast<double>(challenge_k));
}

double Set::beta() const
{
    return sigma(std::sqrt(std::exp2(h) / static_cast<double>(mu)));
}

Set ake2048()
{
    const Ring ring = make_ring(2048, 50, 16383, "1080667890455");
    return {"ake2048", ring, Variant::b, 32, 4, 37, 43, ZZ(262) << 35, ZZ(47274), ZZ(1230000000)};
}

Set ake4096()
{
    const Ring ring = make_ring(4096, 56, 286719, "2516238336004");
    return {"ake4096", ring, Variant::b, 48, 4, 7, 46, ZZ(78) << 38, ZZ(94548), ZZ(4920000000)};
}

std::vector<Set> paper_sets()
{
    return {
        paper_set("paper-1", make_ring(1024, 40, 34815, "1045498494"), 120, 10),
        paper_set("paper-2", make_ring(2048, 78, 24575, "76025956390390312037"), 190, 29),
        paper_set("paper-3", make_ring(2048, 63, 278527, "2360391925558033"), 190, 21),
        paper_set("paper-4", make_ring(4096, 125, 262143, "14266652044493754951745807913589215"),
                  302, 52),
        paper_set("paper-5", make_ring(4096, 97, 90111, "16150721490320186161287061"), 302, 38),
        paper_set("paper-6", make_ring(4096, 81, 204799, "94068153356383839495"), 302, 30),
    };
}

} // namespace reference
