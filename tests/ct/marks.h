/* Reads the marks that CT_SECRET leaves. */
#ifndef CT_MARKS_H
#define CT_MARKS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef AKETLS_CT_CHECK
#include <valgrind/memcheck.h>

/* Whether any bit of the bytes depends on a secret. */
static inline bool is_marked_secret(const void *bytes, size_t len)
{
    unsigned char marks = 0;

    for (size_t i = 0; i < len && marks == 0; i++) {
        (void)VALGRIND_GET_VBITS((const char *)bytes + i, &marks, 1);
    }
    return marks != 0;
}
#else
static inline bool is_marked_secret(const void *bytes, size_t len)
{
    (void)bytes;
    (void)len;
    return false;
}
#endif

#endif
