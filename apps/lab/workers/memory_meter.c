#include "lab/workers/memory_meter.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 2 << 20, PAINT = 0xa5 };

/* glibc exports these beside the usual names. dlsym() would not do, because it allocates. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *block) __asm__("__libc_free");

static struct {
    memory_usage *usage; /* NULL between steps */
    void (*step)(void *);
    void *argument;
} running;

static void charge(long bytes)
{
    memory_usage *usage = running.usage;
    if (usage != NULL) {
        usage->heap += bytes;
        if (usage->heap > usage->peak_heap) {
            usage->peak_heap = usage->heap;
        }
    }
}

static long size_of(void *block)
{
    return (long)malloc_usable_size(block);
}

static void *charged(void *block)
{
    charge(size_of(block));
    return block;
}

/* glibc's declarations give the parameters reserved names.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *malloc(size_t size)
{
    return charged(real_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return charged(real_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    charge(-size_of(block));
    return charged(real_realloc(block, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return charged(real_memalign(alignment, size));
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block != NULL ? 0 : ENOMEM;
}

void free(void *block)
{
    charge(-size_of(block));
    real_free(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void run_step(void)
{
    running.step(running.argument);
}

void memory_meter_run(memory_usage *usage, void (*step)(void *), void *argument)
{
    static _Alignas(64) unsigned char stack[STACK_BYTES];
    static ucontext_t caller, callee;

    memset(stack, PAINT, sizeof stack);
    if (getcontext(&callee) != 0) {
        abort();
    }
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, run_step, 0);

    running.step = step;
    running.argument = argument;
    running.usage = usage;
    if (swapcontext(&caller, &callee) != 0) {
        abort();
    }
    running.usage = NULL;

    /* The stack grows down, so the paint survives at its start. */
    long used = STACK_BYTES;
    while (used > usage->peak_stack && stack[STACK_BYTES - used] == PAINT) {
        used--;
    }
    usage->peak_stack = used;
}
