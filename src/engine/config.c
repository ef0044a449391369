/* The report that sw_config() gives. */
#include "backends/backend.h"

#include <inttypes.h>
#include <stdio.h>

const char *sw_config(void) {
    static _Thread_local char text[8192];
    sw_buffer report = {0};
    sw_buffer_print(&report, "swath %s\n", SW_VERSION);
    sw_cpu_backend.report(&report);
    sw_gpu_backend.report(&report);
    sw_cache_stats cache = sw_cache_info();
    sw_buffer_print(&report, "cache: %s; %" PRId64 " entries, %" PRId64 " bytes\n",
                    cache.directory ? cache.directory : "off", cache.disk_entries,
                    cache.disk_bytes);
    snprintf(text, sizeof text, "%s", report.failed ? "out of host memory\n" : report.data);
    sw_buffer_free(&report);
    return text;
}
