/* Call.run(): the core's algorithms, by number. */
#include "core.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 10, LITTLE_SCRATCH = 1 << 20 };

typedef struct {
    sw_iter iter; /* Zero for None. A tuple of inputs is in `parts`. */
    sw_op op;
    const sw_op *optional_op;
    const sw_type *type;
    bool flag;
    const char *text;
    int axis;
    int64_t count;
} argument;

static sw_status reduce(sw_queue queue, const argument *a) {
    sw_fold fold = {.init = a[3].iter, .accumulator = a[4].type};
    return sw_reduce(queue, a[0].iter, a[1].iter, a[2].op, &fold);
}

static sw_status scan(sw_queue queue, const argument *a) {
    sw_fold fold = {
        .init = a[3].iter, .accumulator = a[4].type, .exclusive = a[5].flag, .reverse = a[6].flag};
    return sw_scan(queue, a[0].iter, a[1].iter, a[2].op, &fold);
}

static sw_status reduce_axis(sw_queue queue, const argument *a) {
    sw_fold fold = {.init = a[3].iter, .accumulator = a[4].type};
    return sw_reduce_axis(queue, a[0].iter, a[5].axis, a[1].iter, a[2].op, &fold);
}

static sw_status scan_axis(sw_queue queue, const argument *a) {
    sw_fold fold = {
        .init = a[3].iter, .accumulator = a[4].type, .exclusive = a[5].flag, .reverse = a[6].flag};
    return sw_scan_axis(queue, a[0].iter, a[7].axis, a[1].iter, a[2].op, &fold);
}

static sw_status transform(sw_queue queue, const argument *a) {
    return sw_transform(queue, a[0].iter.parts, a[0].iter.part_count, a[1].iter, a[2].op);
}

static sw_status copy(sw_queue queue, const argument *a) {
    return sw_copy(queue, a[0].iter, a[1].iter);
}

static sw_status assign(sw_queue queue, const argument *a) {
    return sw_assign(queue, a[0].iter, a[1].iter, (sw_casting)a[2].axis);
}

static sw_status cast(sw_queue queue, const argument *a) {
    return sw_cast_into(queue, a[0].iter, a[1].iter, (sw_casting)a[2].axis);
}

/* Python has checked the indices. */
static sw_status scatter(sw_queue queue, const argument *a) {
    sw_iter indices = a[1].iter;
    indices.flags |= SW_IN_RANGE;
    return sw_scatter(queue, a[0].iter, indices, a[2].iter, (sw_casting)a[3].axis);
}

static sw_status argmin(sw_queue queue, const argument *a) {
    return sw_argmin(queue, a[0].iter, a[1].iter, a[2].optional_op);
}

static sw_status argmax(sw_queue queue, const argument *a) {
    return sw_argmax(queue, a[0].iter, a[1].iter, a[2].optional_op);
}

static sw_status count_items(sw_queue queue, const argument *a) {
    return sw_count(queue, a[0].iter, a[1].iter, a[2].op);
}

static sw_status select_items(sw_queue queue, const argument *a) {
    return sw_select(queue, a[0].iter, a[2].iter, a[3].iter, a[1].op);
}

static sw_status select_masked(sw_queue queue, const argument *a) {
    return sw_select_masked(queue, a[0].iter, a[1].iter, a[2].iter, a[3].iter);
}

static sw_status partition(sw_queue queue, const argument *a) {
    sw_op predicates[] = {a[3].op, a[4].op};
    return sw_partition(queue, a[0].iter, a[1].iter.parts, a[2].iter, predicates,
                        a[1].iter.part_count);
}

static sw_status unique_by_key(sw_queue queue, const argument *a) {
    return sw_unique_by_key(queue, a[0].iter, a[1].iter, a[2].iter, a[3].iter, a[4].iter,
                            a[5].optional_op);
}

static sw_status run_lengths(sw_queue queue, const argument *a) {
    return sw_run_lengths(queue, a[0].iter, a[1].iter, a[2].iter, a[3].iter, a[4].optional_op);
}

static sw_status run_ids(sw_queue queue, const argument *a) {
    return sw_run_ids(queue, a[0].iter, a[1].iter, a[2].optional_op);
}

static sw_status reduce_by_key(sw_queue queue, const argument *a) {
    sw_fold fold = {.init = a[7].iter, .accumulator = a[8].type};
    return sw_reduce_by_key(queue, a[0].iter, a[1].iter, a[2].iter, a[3].iter, a[4].iter, a[5].op,
                            a[6].optional_op, &fold);
}

static sw_status scan_by_key(sw_queue queue, const argument *a) {
    sw_fold fold = {.init = a[5].iter, .accumulator = a[6].type, .exclusive = a[7].flag};
    return sw_scan_by_key(queue, a[0].iter, a[1].iter, a[2].iter, a[3].op, a[4].optional_op, &fold);
}

/* A tuple of the boundaries alone, or of the starts and the ends. */
static sw_segments segments_in(const argument *a) {
    const sw_iter *parts = a->iter.parts;
    return a->iter.part_count == 1 ? sw_boundaries(parts[0]) : sw_ranges(parts[0], parts[1]);
}

static sw_status segmented_reduce(sw_queue queue, const argument *a) {
    sw_fold fold = {.init = a[4].iter, .accumulator = a[5].type};
    return sw_segmented_reduce(queue, a[0].iter, segments_in(&a[1]), a[2].iter, a[3].op, &fold);
}

static sw_status segmented_scan(sw_queue queue, const argument *a) {
    sw_fold fold = {.init = a[4].iter,
                    .accumulator = a[5].type,
                    .exclusive = a[6].flag,
                    .zero_gaps = a[7].flag};
    return sw_segmented_scan(queue, a[0].iter, segments_in(&a[1]), a[2].iter, a[3].op, &fold);
}

static sw_status segmented_argmin(sw_queue queue, const argument *a) {
    return sw_segmented_argmin(queue, a[0].iter, segments_in(&a[1]), a[2].iter, a[3].optional_op);
}

static sw_status segmented_argmax(sw_queue queue, const argument *a) {
    return sw_segmented_argmax(queue, a[0].iter, segments_in(&a[1]), a[2].iter, a[3].optional_op);
}

static sw_status segmented_select(sw_queue queue, const argument *a) {
    return sw_segmented_select(queue, a[0].iter, segments_in(&a[1]), a[2].iter, a[3].iter,
                               a[4].iter, a[5].op);
}

static sw_status segment_ids(sw_queue queue, const argument *a) {
    return sw_segment_ids(queue, segments_in(&a[0]), a[1].iter, a[2].iter);
}

/* An order is three arguments: its key, its less, and whether it descends or its directions. */
static sw_order order_in(const argument *a) {
    return (sw_order){a[0].optional_op, a[1].optional_op, a[2].flag, a[2].text};
}

static sw_status searchsorted(sw_queue queue, const argument *a) {
    sw_search search = {order_in(&a[3]), a[6].flag, a[7].flag};
    return sw_searchsorted(queue, a[0].iter, a[1].iter, a[2].iter, &search);
}

static sw_status histogram(sw_queue queue, const argument *a) {
    sw_bins bins = {a[3].iter, a[4].axis, a[5].iter, a[6].iter, a[7].type, false};
    return sw_histogram(queue, a[0].iter, &bins, a[1].iter, a[2].iter);
}

static sw_status open_histogram(sw_queue queue, const argument *a) {
    sw_bins bins = {.count = a[2].count,
                    .low = a[3].iter,
                    .high = a[4].iter,
                    .edge_type = a[5].type,
                    .open_end = true};
    return sw_histogram(queue, a[0].iter, &bins, a[1].iter, sw_discard());
}

static sw_status sort(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[2]);
    return sw_sort(queue, a[0].iter, a[1].iter, &order);
}

static sw_status argsort(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[2]);
    return sw_argsort(queue, a[0].iter, a[1].iter, &order);
}

static sw_status sort_axis(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[2]);
    return sw_sort_axis(queue, a[0].iter, a[5].axis, a[1].iter, &order);
}

static sw_status argsort_axis(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[2]);
    return sw_argsort_axis(queue, a[0].iter, a[5].axis, a[1].iter, &order);
}

static sw_status sort_by_key(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[4]);
    return sw_sort_by_key(queue, a[0].iter, a[1].iter, a[2].iter, a[3].iter, &order);
}

static sw_status sort_by_bits(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[4]);
    return sw_sort_by_bits(queue, a[0].iter, a[1].iter, a[2].iter, a[3].iter, &order, a[7].axis,
                           a[8].axis);
}

static sw_status segmented_sort_by_key(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[4]);
    sw_segments segments = segments_in(&a[7]);
    segments.leaves_gaps = true;
    return sw_segmented_sort(queue, a[0].iter, a[1].iter, segments, a[2].iter, a[3].iter, &order);
}

static sw_status segmented_sort(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[3]);
    sw_iter none = {0};
    return sw_segmented_sort(queue, a[0].iter, none, segments_in(&a[1]), a[2].iter, none, &order);
}

static sw_status merge(sw_queue queue, const argument *a) {
    sw_order order = order_in(&a[3]);
    return sw_merge(queue, a[0].iter, a[1].iter, a[2].iter, &order);
}

static sw_status top_k(sw_queue queue, const argument *a) {
    return sw_top_k(queue, a[0].iter, a[1].count, a[2].iter, a[3].iter, a[4].optional_op,
                    a[5].flag);
}

static sw_status unique(sw_queue queue, const argument *a) {
    sw_unique_extras extras = {a[3].iter, a[4].iter, a[5].iter};
    return sw_unique(queue, a[0].iter, a[1].iter, a[2].iter, &extras);
}

static sw_status group_by(sw_queue queue, const argument *a) {
    sw_fold fold = {.init = a[6].iter, .accumulator = a[7].type};
    return sw_group_by(queue, a[0].iter, a[1].iter, a[2].iter, a[3].iter, a[4].iter, a[5].op,
                       &fold);
}

/* Arguments are: i an input, o an output, I and O tuples of those, p an operator, t a dtype, f a
 * flag or text, a an axis or another small integer, n a count. */
typedef struct {
    const char *name, *arguments;
    sw_status (*run)(sw_queue queue, const argument *arguments);
} algorithm;

static const algorithm algorithms[] = {
    {"REDUCE", "iopit", reduce},
    {"SCAN", "iopitff", scan},
    {"REDUCE_AXIS", "iopita", reduce_axis},
    {"SCAN_AXIS", "iopitffa", scan_axis},
    {"TRANSFORM", "Iop", transform},
    {"COPY", "io", copy},
    {"ASSIGN", "ioa", assign},
    {"CAST", "ioa", cast},
    {"SCATTER", "iioa", scatter},
    {"ARGMIN", "iop", argmin},
    {"ARGMAX", "iop", argmax},
    {"COUNT", "iop", count_items},
    {"SELECT", "ipoo", select_items},
    {"SELECT_MASKED", "iioo", select_masked},
    {"PARTITION", "iOopp", partition},
    {"UNIQUE_BY_KEY", "iiooop", unique_by_key},
    {"RUN_LENGTHS", "iooop", run_lengths},
    {"RUN_IDS", "iop", run_ids},
    {"REDUCE_BY_KEY", "iioooppit", reduce_by_key},
    {"SCAN_BY_KEY", "iioppitf", scan_by_key},
    {"SEGMENTED_REDUCE", "iIopit", segmented_reduce},
    {"SEGMENTED_SCAN", "iIopitff", segmented_scan},
    {"SEGMENTED_ARGMIN", "iIop", segmented_argmin},
    {"SEGMENTED_ARGMAX", "iIop", segmented_argmax},
    {"SEGMENTED_SELECT", "iIooop", segmented_select},
    {"SEGMENT_IDS", "Ioo", segment_ids},
    {"SEARCHSORTED", "iioppfff", searchsorted},
    {"HISTOGRAM", "iooiaiit", histogram},
    {"OPEN_HISTOGRAM", "ioniit", open_histogram},
    {"SORT", "ioppf", sort},
    {"ARGSORT", "ioppf", argsort},
    {"SORT_AXIS", "ioppfa", sort_axis},
    {"ARGSORT_AXIS", "ioppfa", argsort_axis},
    {"SORT_BY_KEY", "iiooppf", sort_by_key},
    {"SORT_BY_BITS", "iiooppfaa", sort_by_bits},
    {"SEGMENTED_SORT_BY_KEY", "iiooppfI", segmented_sort_by_key},
    {"SEGMENTED_SORT", "iIoppf", segmented_sort},
    {"MERGE", "iioppf", merge},
    {"TOP_K", "inoopf", top_k},
    {"UNIQUE", "iooooo", unique},
    {"GROUP_BY", "iiooopit", group_by},
};

PyObject *algorithm_numbers(void) {
    PyObject *numbers = PyDict_New();
    for (size_t i = 0; numbers && i < COUNT_OF(algorithms); i++) {
        PyObject *number = PyLong_FromSize_t(i);
        if (!number || PyDict_SetItemString(numbers, algorithms[i].name, number) < 0)
            Py_CLEAR(numbers);
        Py_XDECREF(number);
    }
    return numbers;
}

/* `lowered` starts as zeros. */
static bool lower_argument(Lowering *lowering, char kind, PyObject *object, argument *lowered) {
    if (object == Py_None) return true;
    switch (kind) {
    case 'I':
    case 'O':
        return lower_sequences(lowering, object, kind == 'O', &lowered->iter.parts,
                               &lowered->iter.part_count);
    case 'p': lowered->optional_op = &lowered->op; return lower_op(lowering, object, &lowered->op);
    case 't': return (lowered->type = type_of(object, NULL));
    case 'a': lowered->axis = (int)PyLong_AsLong(object); return !PyErr_Occurred();
    case 'n': lowered->count = PyLong_AsLongLong(object); return !PyErr_Occurred();
    case 'f':
        if (PyUnicode_Check(object)) return (lowered->text = PyUnicode_AsUTF8AndSize(object, NULL));
        lowered->flag = PyObject_IsTrue(object);
        return !PyErr_Occurred();
    default: return lower_sequence(lowering, object, kind == 'o', &lowered->iter);
    }
}

/* One call of an algorithm, with its arguments as Python gave them. */
typedef struct {
    const algorithm *chosen;
    PyObject *const *objects;
    PyObject *storage; /* An array for scratch; None to learn `needed` and run nothing; or NULL. */
    size_t needed;
    bool copies_inputs; /* As if an output overlapped one. */
} request;

/* Only the main thread runs Python's handlers. Another that asked for the GIL while Python exits
 * would be ended here, with the pool still at work on its stack. */
static bool has_signal_raised(void) {
    if (syscall(SYS_gettid) != getpid()) return false;
    PyGILState_STATE state = PyGILState_Ensure();
    bool raised = PyErr_CheckSignals() < 0;
    PyGILState_Release(state);
    return raised;
}

/* What a handler raised during the call that this thread runs. */
typedef struct {
    PyObject *type, *value, *traceback;
} held_error;
static _Thread_local held_error *held;

/* The first exception is held until the call ends. A second stops it, or nothing could end an
 * operator that loops for ever. */
static bool has_signal_raised_twice(void) {
    if (!has_signal_raised()) return false;
    if (held->type) return true;
    PyGILState_STATE state = PyGILState_Ensure();
    PyErr_Fetch(&held->type, &held->value, &held->traceback);
    PyGILState_Release(state);
    return false;
}

static sw_status run_released(const request *asked, sw_queue queue, const argument *arguments) {
    held_error first = {0}, *outer = held;
    held = &first;
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = asked->chosen->run(with_ahead(queue), arguments);
    PyEval_RestoreThread(state);
    held = outer;
    if (!first.type) return status;
    PyErr_Restore(first.type, first.value, first.traceback);
    return SW_ERROR_STOPPED;
}

/* False if Python raised; otherwise `status` is the core's answer. Storage that cannot serve is
 * left alone, since a shorter input may need more scratch than the one that it was sized for. So
 * is a little of it outside a graph: unlike the stream's own board, it would need clearing. */
static bool run_lowered(Call *call, request *asked, const argument *arguments, sw_status *status) {
    sw_queue queue = queue_of(call);
    /* Stopping halfway would spoil an array that the caller keeps, which may be the input. */
    queue.should_stop = call->fills_given_output ? has_signal_raised_twice : has_signal_raised;
    /* The core no longer sees that an output is an input, once the inputs have been copied. */
    queue.keeps_outputs = asked->copies_inputs;
    sw_scratch scratch = {0};
    if (asked->storage) {
        queue.scratch = &scratch;
        *status = run_released(asked, queue, arguments);
        asked->needed = scratch.size;
        if (*status != SW_OK || asked->storage == Py_None) return true;
        if (asked->needed > (call->is_captured ? 1 : LITTLE_SCRATCH) &&
            !flat_memory(call, asked->storage, "temp_storage", &scratch))
            return false;
        if (!scratch.data || (uintptr_t)scratch.data % 16 || scratch.size < asked->needed)
            queue.scratch = NULL;
    }
    if (call->foreign && !follow_foreign(call)) return false;
    *status = run_released(asked, queue, arguments);
    return true;
}

static bool attempt(Call *call, request *asked, bool copies_inputs, sw_status *status) {
    asked->copies_inputs = copies_inputs;
    int64_t room[128];
    Lowering lowering = {.call = call,
                         .copies_inputs = copies_inputs,
                         .spare = (char *)room,
                         .spare_bytes = sizeof room};
    const char *kinds = asked->chosen->arguments;
    argument arguments[MOST_ARGUMENTS];
    memset(arguments, 0, strlen(kinds) * sizeof *arguments);
    queue_of(call); /* Settles the device, to which lowering brings captured arrays. */
    bool ready = true;
    for (int i = 0; ready && kinds[i]; i++)
        ready = lower_argument(&lowering, kinds[i], asked->objects[i], &arguments[i]);
    ready = ready && run_lowered(call, asked, arguments, status);
    if (ready && *status != SW_OK && (*status != SW_ERROR_OVERLAP || copies_inputs))
        ready = raise_status(*status);
    end_lowering(&lowering);
    return ready;
}

/* `args` has the algorithm's number, and then its arguments. */
static bool run(Call *call, PyObject *const *args, Py_ssize_t count, request *asked) {
    size_t number = count > 0 ? PyLong_AsSize_t(args[0]) : SIZE_MAX;
    if (number >= COUNT_OF(algorithms))
        return PyErr_Format(PyExc_ValueError, "expected the number of an algorithm");
    asked->chosen = &algorithms[number];
    asked->objects = args + 1;
    sw_status status = SW_OK;
    return has_arguments(count - 1, (Py_ssize_t)strlen(asked->chosen->arguments)) &&
           attempt(call, asked, asked->copies_inputs, &status) &&
           (status != SW_ERROR_OVERLAP || attempt(call, asked, true, &status)) &&
           (!call->foreign || asked->storage == Py_None || hold_foreign(call));
}

FAST_FUNCTION(run_algorithm) {
    return run((Call *)self, args, count, &(request){0}) ? Py_NewRef(Py_None) : NULL;
}

FAST_FUNCTION(compile_for_copies) {
    request asked = {.storage = Py_None, .copies_inputs = true};
    return run((Call *)self, args, count, &asked) ? Py_NewRef(Py_None) : NULL;
}

FAST_FUNCTION(run_in_storage) {
    request asked = {.storage = count ? args[0] : NULL};
    return run((Call *)self, args + 1, count - 1, &asked) ? PyLong_FromSize_t(asked.needed) : NULL;
}
