/* Stands in for what lib25519's own build generates, and comes before each of its files. Every
 * symbol gets a prefix of ours, so a program may link the real library as well. */
#ifndef BASE_LIB25519_NAMES_H
#define BASE_LIB25519_NAMES_H

#define LIB25519_PASTE(prefix, name) prefix##_##name
#define LIB25519_JOIN(prefix, name) LIB25519_PASTE(prefix, name)

#define CRYPTO_NAMESPACE(name) LIB25519_JOIN(LIB25519_PART, name)
#define CRYPTO_SHARED_NAMESPACE(name) LIB25519_JOIN(LIB25519_PART, name)
/* A second label for each function, which only Mach-O would use. */
#define _CRYPTO_SHARED_NAMESPACE(name) LIB25519_JOIN(LIB25519_PART, name##_alias)
#define CRYPTO_ALIGN(bytes) __attribute__((aligned(bytes)))

#define crypto_nG base_lib25519_nG
#define crypto_nP base_lib25519_nP
#define crypto_nP_montgomery25519 base_lib25519_nP
#define crypto_nPbatch LIB25519_PART
#define crypto_pow base_lib25519_pow
#define crypto_pow_inv25519 base_lib25519_pow
#define crypto_powbatch base_lib25519_powbatch
#define crypto_powbatch_inv25519 base_lib25519_powbatch
#define crypto_verify base_lib25519_verify
#define crypto_verify_32 base_lib25519_verify
#define crypto_verify_BYTES 32

#ifndef __ASSEMBLER__
/* Multiplies the base point by the low 255 bits of `n`. Bit 255 asks for the Montgomery form. */
void base_lib25519_nG(unsigned char *out, const unsigned char *n);
/* X25519 itself, once or on `count` consecutive inputs. Of every eight, the IFMA part computes only
 * the first four: see lib25519.cmake. */
void base_lib25519_nP(unsigned char *out, const unsigned char *n, const unsigned char *point);
typedef void lib25519_batch_fn(unsigned char *out, const unsigned char *n,
                               const unsigned char *points, long long count);
lib25519_batch_fn base_lib25519_nPbatch, base_lib25519_nPbatch_ifma;
/* Inversion in the field. */
void base_lib25519_pow(unsigned char *out, const unsigned char *in);
void base_lib25519_powbatch(unsigned char *out, const unsigned char *in, long long count);
/* 0 if the 32 bytes are equal, or else -1. */
int base_lib25519_verify(const unsigned char *a, const unsigned char *b);
#elif defined(__CET__)
/* One unmarked object would turn control-flow protection off for the whole program. The assembly
 * is only called directly, and returns as usual. */
#include <cet.h>
#endif

#endif
