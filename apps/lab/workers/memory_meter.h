/* Measures the heap and stack that a function uses, whatever library or language it is in.
 *
 * The meter is a shared library that replaces glibc's allocation functions. Load it with LD_PRELOAD
 * into a program with one thread, and find its function with dlsym(). */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* In bytes. Start from zero, and pass the same one for all the steps of a task. */
typedef struct {
    long heap; /* allocated by the steps and not yet freed */
    long peak_heap;
    long peak_stack;
} memory_usage;

/* Runs step(argument) on the meter's own stack. No exception may leave it. */
void memory_meter_run(memory_usage *usage, void (*step)(void *), void *argument);

#ifdef __cplusplus
}
#endif
