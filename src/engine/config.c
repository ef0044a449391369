/* The report that sw_config() gives. */
#include "backends/cpu/compiler.h"
#include "backends/cpu/pool.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/gpu.h"
#include "backends/cuda/nvrtc.h"

#include <inttypes.h>
#include <stdio.h>

static void report_cpu(sw_buffer *report) {
    sw_buffer identity = {0};
    bool works = sw_cc_identify(&identity) == SW_OK;
    sw_buffer_free(&identity);
    sw_buffer_print(report, "cpu: %d threads; %s%s\n", sw_pool_threads(), works ? "compiler " : "",
                    works ? sw_cc_name() : sw_last_error());
}

static void report_gpus(sw_buffer *report) {
    int count = sw_gpu_count(), version = 0;
    if (count == 0) {
        sw_buffer_print(report, "cuda: no GPU: %s\n", sw_last_error());
        return;
    }
    for (int i = 0; i < count; i++) {
        sw_buffer_print(report, "cuda:%d: ", i);
        sw_buffer_print(report, "%s\n",
                        sw_cuda_describe(i, report) == SW_OK ? "" : sw_last_error());
    }
    sw_driver.cuDriverGetVersion(&version);
    sw_buffer_print(report, "driver: CUDA %d.%d\n", version / 1000, version % 1000 / 10);
    sw_nvrtc nvrtc;
    if (sw_nvrtc_choose(sw_gpu_architecture(0), false, &nvrtc) == SW_OK)
        sw_buffer_print(report, "NVRTC: %d.%d, for sm_%d\n", nvrtc.major, nvrtc.minor,
                        nvrtc.target);
    else
        sw_buffer_print(report, "NVRTC: %s\n", sw_last_error());
}

const char *sw_config(void) {
    static _Thread_local char text[8192];
    sw_buffer report = {0};
    sw_buffer_print(&report, "swath %s\n", SW_VERSION);
    report_cpu(&report);
    report_gpus(&report);
    sw_cache_stats cache = sw_cache_info();
    sw_buffer_print(&report, "cache: %s; %" PRId64 " entries, %" PRId64 " bytes\n",
                    cache.directory ? cache.directory : "off", cache.disk_entries,
                    cache.disk_bytes);
    snprintf(text, sizeof text, "%s", report.failed ? "out of host memory\n" : report.data);
    sw_buffer_free(&report);
    return text;
}
