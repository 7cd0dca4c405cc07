/* Keeps appending to a list of certificates, and searching it, independent of its number of pins.
 *
 * The index hangs off the head and covers the certificates from the second to `last`. Nothing
 * points to the head, which the program owns and may move. Whatever follows `last` is walked, so an
 * index that memory did not suffice for costs only time. */
#include "x509/certificate.h"

#include "hooks/x509.h"
#include "mbedtls/platform.h"
#include "x509/digest_map.h"

typedef struct aketls_list_index {
    aketls_digest_map pins; /* by the first 32 bytes of their fingerprints */
    mbedtls_x509_crt *last;
    mbedtls_x509_crt *run_start; /* of the pins in a row that end at `last`; NULL if none do */
} list_index;

mbedtls_x509_crt *aketls_hook_crt_last_indexed(mbedtls_x509_crt *list)
{
    return list->index != NULL && list->index->last != NULL ? list->index->last : list;
}

static bool index_next(list_index *index, mbedtls_x509_crt *crt)
{
    if (!aketls_crt_is_ake15(crt)) {
        index->run_start = NULL;
    } else if (aketls_digest_map_add(&index->pins, crt->fingerprint, crt)) {
        index->run_start = index->run_start != NULL ? index->run_start : crt;
        index->run_start->run_end = crt;
    } else {
        return false;
    }
    index->last = crt;
    return true;
}

void aketls_hook_crt_appended(mbedtls_x509_crt *list)
{
    if (list->index == NULL && list->next != NULL) {
        list->index = mbedtls_calloc(1, sizeof(list_index));
    }
    mbedtls_x509_crt *crt = aketls_hook_crt_last_indexed(list)->next;
    while (list->index != NULL && crt != NULL && crt->version != 0 &&
           index_next(list->index, crt)) {
        crt = crt->next;
    }
}

void aketls_hook_crt_free(mbedtls_x509_crt *crt)
{
    if (crt->index != NULL) {
        aketls_digest_map_free(&crt->index->pins);
        mbedtls_free(crt->index);
    }
}

mbedtls_x509_crt *aketls_hook_crt_skip_pins(const mbedtls_x509_crt *list)
{
    while (aketls_crt_is_ake15(list)) {
        list = (list->run_end != NULL ? list->run_end : list)->next;
    }
    return (mbedtls_x509_crt *)list;
}

const mbedtls_x509_crt *aketls_crt_find(const mbedtls_x509_crt *list, reader fingerprint)
{
    if (fingerprint.len < AKETLS_DIGEST_LEN) {
        return NULL;
    }
    while (list != NULL && !aketls_crt_matches(list, fingerprint)) {
        const list_index *index = list->index;
        if (index != NULL && index->last != NULL) {
            const mbedtls_x509_crt *pin = aketls_digest_map_get(&index->pins, fingerprint.data);
            if (aketls_crt_matches(pin, fingerprint)) {
                return pin;
            }
            list = index->last;
        }
        list = list->next;
    }
    return list;
}
