/* BCNS15: the unauthenticated ring-LWE key exchange of Bos, Costello, Naehrig and Stebila. It is
 * here to be compared with AKE15. docs/bcns15.md gives its limits and every byte.
 *
 *     initiator                                   responder
 *     bcns15_initiate   ------- offer ------->
 *                       <------ reply --------    bcns15_respond  -> key
 *     bcns15_finish   -> key
 *
 * Nothing here authenticates either party: the caller must sign the messages. Statuses and
 * generators are those of ake15.h. On error, each output object is NULL and each output buffer is
 * zero. No two buffers may overlap. */
#ifndef AKE_BCNS15_H
#define AKE_BCNS15_H

#include "ake15.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BCNS15_OFFER_BYTES 4096
/* A reply is a polynomial, encoded like an offer, and then the hint. */
#define BCNS15_HINT_BYTES 128
#define BCNS15_REPLY_BYTES (BCNS15_OFFER_BYTES + BCNS15_HINT_BYTES)
/* The raw key bits. Pass them through a key derivation function, along with both messages. */
#define BCNS15_KEY_BYTES 128

/* The initiator's secret. It serves once, because a peer could recover one that was reused. */
typedef struct bcns15_initiator bcns15_initiator;

AKE15_MUST_USE ake15_status bcns15_initiate(bcns15_initiator **state,
                                            uint8_t offer[BCNS15_OFFER_BYTES],
                                            ake15_random_fn random, void *random_ctx);

/* Returns AKE15_ERR_LENGTH or AKE15_ERR_COEFFICIENT for a malformed offer. */
AKE15_MUST_USE ake15_status bcns15_respond(uint8_t key[BCNS15_KEY_BYTES],
                                           uint8_t reply[BCNS15_REPLY_BYTES], const uint8_t *offer,
                                           size_t offer_len, ake15_random_fn random,
                                           void *random_ctx);

/* Consumes `state`: its secret is wiped whatever the result, and a second call returns
 * AKE15_ERR_STATE. The caller still frees it. Returns AKE15_ERR_LENGTH or AKE15_ERR_COEFFICIENT for
 * a malformed reply. */
AKE15_MUST_USE ake15_status bcns15_finish(uint8_t key[BCNS15_KEY_BYTES], bcns15_initiator *state,
                                          const uint8_t *reply, size_t reply_len);

/* Wipes the secret. Accepts NULL. */
void bcns15_initiator_free(bcns15_initiator *state);

#ifdef __cplusplus
}
#endif
#endif
