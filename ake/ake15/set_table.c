/* docs/parameters.md derives these numbers. */
#include "ake15/set_table.h"

#define WORDS(high, low) ((u128)(high) << 64 | (low))
/* The ring whose q is 2^q_bits - c. */
#define RING(degree, q_bits, c, root)                                                              \
    {                                                                                              \
        .n = (degree), .bits = (q_bits), .q = ((u128)1 << (q_bits)) - (c), .psi = (root)           \
    }

const ake15_set ake15_sets[AKE15_SET_COUNT] = {
    {
        .id = 1,
        .name = "ake2048",
        .strength = 144,
        .ring = RING(2048, 50, 16383, 1080667890455),
        .wide = &gauss_ct_wide_ake2048,
        .mu = 37,
        .h = 43,
        .log_m = (int64_t)262 << 35,
        .max_norm = 47274,
        .max_correlation = 1230000000,
    },
    {
        .id = 2,
        .name = "ake4096",
        .strength = 274,
        .ring = RING(4096, 56, 286719, 2516238336004),
        .uses_sha384 = true,
        .wide = &gauss_ct_wide_ake4096,
        .mu = 7,
        .h = 46,
        .log_m = (int64_t)78 << 38,
        .max_norm = 94548,
        .max_correlation = 4920000000,
    },
#ifdef AKETLS_PAPER_SETS
    {
        .id = AKE15_PAPER_FIRST_ID,
        .name = "paper-1",
        .strength = 90,
        .weakness = "It does not hide the private key from its peers, even for one handshake. Its "
                    "samplers leak through timing.",
        .ring = RING(1024, 40, 34815, 0x3e510a7e),
        .flooding = &ake15_paper_flooding,
        .gamma_k = 120,
        .beta_log2_k = 10,
    },
    {
        .id = AKE15_PAPER_FIRST_ID + 1,
        .name = "paper-2",
        .strength = 89,
        .weakness = "It hides the private key for only about 2^17 handshakes. Its samplers leak "
                    "through timing.",
        .ring = RING(2048, 78, 24575, WORDS(0x4, 0x1f127488c68dac65)),
        .flooding = &ake15_paper_flooding,
        .gamma_k = 190,
        .beta_log2_k = 29,
    },
    {
        .id = AKE15_PAPER_FIRST_ID + 2,
        .name = "paper-3",
        .strength = 112,
        .weakness = "It hides the private key for only about two handshakes, and misses its "
                    "claimed 128 bits. Its samplers leak through timing.",
        .ring = RING(2048, 63, 278527, 0x862c39240eb11),
        .flooding = &ake15_paper_flooding,
        .gamma_k = 190,
        .beta_log2_k = 21,
    },
    {
        .id = AKE15_PAPER_FIRST_ID + 3,
        .name = "paper-4",
        .strength = 110,
        .weakness = "It misses its claimed 128 bits. Its samplers leak through timing.",
        .ring = RING(4096, 125, 262143, WORDS(0x2bf6676f93ec8, 0xa1170eded7d019df)),
        .flooding = &ake15_paper_flooding,
        .gamma_k = 302,
        .beta_log2_k = 52,
    },
    {
        .id = AKE15_PAPER_FIRST_ID + 4,
        .name = "paper-5",
        .strength = 145,
        .weakness = "It hides the private key for only about 2^32 handshakes, and misses its "
                    "claimed 192 bits. Its samplers leak through timing.",
        .ring = RING(4096, 97, 90111, WORDS(0xd5c0c, 0x5dc928617cbccf95)),
        .flooding = &ake15_paper_flooding,
        .gamma_k = 302,
        .beta_log2_k = 38,
    },
    {
        .id = AKE15_PAPER_FIRST_ID + 5,
        .name = "paper-6",
        .strength = 178,
        .weakness = "It hides the private key for only about 2^16 handshakes, and misses its "
                    "claimed 256 bits. Its samplers leak through timing.",
        .ring = RING(4096, 81, 204799, WORDS(0x5, 0x197537154c3a6507)),
        .flooding = &ake15_paper_flooding,
        .gamma_k = 302,
        .beta_log2_k = 30,
    },
#endif
};
