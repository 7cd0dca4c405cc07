// What the fuzzer mutates is short, and expands into what a parser reads. Keys and shares run to
// 12 KB of noise, which would swallow nearly every mutation, and nested lengths would stop the
// rest.
//
// A byte stands for itself, except after `$`. N is two bytes, big-endian.
//
//   $(W ... $)   what lies between, behind a length of W = 1, 2 or 3 bytes or W = d for DER's;
//                or for W = b in base64
//   $*N B        N copies of the byte B
//   $^N B        flips the bits B in the byte that lies N before the last one so far
//   $-N          drops the last N bytes so far
//   $>N          the next N bytes of the piece `m`
//   $X           the target's piece X, or else the byte X
#pragma once

#include <map>

#include "support/identity.h"

namespace fuzz
{

using tls_test::Bytes;
using Pieces = std::map<unsigned char, Bytes>;

Bytes expand(const Bytes &input, const Pieces &pieces = {});

// Removes the first byte, and picks one of `count` cases by it. The digit 0 picks the first.
size_t take_choice(Bytes &input, size_t count);

} // namespace fuzz
