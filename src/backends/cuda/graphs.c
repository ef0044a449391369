/* Graph lifetimes use CUDA user objects. Each driver call is made in the relaxed capture mode,
 * which allows it while this thread is capturing. */
#include "backends/cuda/graphs.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/gpu.h"
#include "base/error.h"

sw_status sw_cuda_watch_graph(sw_session *session, void (*ended)(void *), void *context) {
    void *graph = NULL, *object;
    int status, mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    CUresult result = sw_driver.cuStreamGetCaptureInfo_v2(session->queue.stream, &status, NULL,
                                                          &graph, NULL, NULL);
    if (result == 0)
        result = sw_driver.cuUserObjectCreate(&object, context, ended, 1,
                                              CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (result == 0)
        result = sw_driver.cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    sw_cuda_swap_capture_mode(&mode);
    return sw_driver_check(result, "giving the call's arrays to the graph");
}

sw_status sw_cuda_allocate_lasting(sw_session *session, size_t bytes, void **data) {
    (void)session;
    int mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    CUresult result = sw_driver.cuMemAlloc(data, bytes);
    sw_cuda_swap_capture_mode(&mode);
    return sw_driver_check(result, "allocating GPU memory");
}

bool sw_cuda_free_beside_captures(sw_session *session, void *data) {
    int status, mode = SW_RELAXED_CAPTURE;
    /* The legacy default stream is unusable while a blocking stream is being captured. */
    if (sw_driver.cuStreamIsCapturing(session->queue.stream, &status) ==
        CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return false;
    sw_cuda_swap_capture_mode(&mode);
    session->backend->release(session, data);
    sw_cuda_swap_capture_mode(&mode);
    return true;
}
