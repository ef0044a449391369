/* Checks, and device memory that lasts for one test. A failed check ends the process. */
#pragma once
#include <string.h>
#include <swath/swath.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Long enough for several tiles on a GPU and several threads on the CPU, and a multiple of none. */
enum { LONG = 100003 };

/* Where this run's calls go. */
extern sw_queue queue;

static inline bool on_gpu(void) { return queue.device != SW_CPU; }
bool on_emulator(void);
/* A function of the CUDA driver, or of the emulator in its place. */
void *driver_function(const char *name);

_Noreturn void fail(const char *file, int line, const char *expectation);

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define CHECK_OK(call) CHECK((call) == SW_OK)
#define CHECK_ERROR(call, status, words) CHECK((call) == (status) && strstr(sw_last_error(), words))

/* Zeroed host memory. */
void *host_memory(size_t bytes);
void *to_device(const void *host, size_t bytes);
void *device_filled(int byte, size_t bytes);
void *to_host(const void *device, size_t bytes);
bool device_holds(const void *device, const void *expected, size_t bytes);
bool device_is_filled(const void *device, int byte, size_t bytes);

/* On the host: numbers of both signs that differ with the seed. */
int64_t *sample(int64_t count, int64_t seed);
/* The serial reference for a scan, over every `step`th number. `to` may be `from`. */
void running_sum(int64_t *to, const int64_t *from, int64_t count, int64_t step);

void run_test(const char *name, void (*test)(void));
#define RUN(test) run_test(#test, test)

void test_ahead(void);
void test_bindings(void);
void test_buckets(void);
void test_captures(void);
void test_contexts(void);
void test_errors(void);
void test_folds(void);
void test_generate(void);
void test_ltoir(void);
void test_order_statistics(void);
void test_overlap(void);
void test_records(void);
void test_rows(void);
void test_rules(void);
void test_scratch(void);
void test_sequences(void);
void test_sort(void);
