/* Planted leaks, which Valgrind must catch. That also shows that the marks reach the secret. Each
 * does nothing unless `name` is the one that the program has set in `planted`. */
#ifndef CT_LEAK_H
#define CT_LEAK_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static const char *planted = "";

static inline void leak_by_address(const char *name, const uint8_t *secret)
{
    static volatile uint8_t table[256];

    if (strcmp(name, planted) == 0) {
        table[0] = table[*secret];
    }
}

static inline void leak_by_branch(const char *name, const uint8_t *secret)
{
    if (strcmp(name, planted) == 0 && (*secret & 1) != 0) {
        puts("odd");
    }
}

#endif
