/* The PTX rewriter behind frames.h. NVRTC keeps a function's stack variables in one array in local
 * memory, its depot. Here a pointer into scratch replaces the depot, and each load and store
 * through such a pointer is rewritten.
 *
 * As in local memory, the frames of a warp's lanes are interleaved in 4-byte words, so that their
 * accesses coalesce. The program's pointer arithmetic must not see that. So a *frame pointer* is
 * the address of its warp's frames divided by 32, plus an offset within the frame. An access
 * multiplies it by 32 and adds 4 times its lane. Bit 62 is set to tell a frame pointer from any
 * other, and the multiplication shifts it out. */
#include "backends/cuda/frames.h"
#include "backends/backend.h"
#include "backends/cuda/ptx.h"
#include "base/numbers.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME_BIT "0x4000000000000000"
#define DEPOT "__local_depot"

enum { WORD = 4, FRAME_ALIGNMENT = SW_FRAME_SLACK_BYTES / SW_WARP };
enum { MOST_FRAME_BYTES = 1 << 25 }; /* Offsets times 32 must fit an instruction's 32 bits. */

/* ---- A cubin's stack ---- */

/* The header of an entry in the cubin's .nv.info section. An entry of the format EIFMT_SVAL is
 * followed by `value` bytes. */
typedef struct {
    uint8_t format, attribute;
    uint16_t value;
} nv_info;

enum { SHT_CUDA_INFO = SHT_LOPROC, EIFMT_SVAL = 4, EIATTR_MIN_STACK_SIZE = 0x12 };

static bool read_at(const sw_buffer *cubin, size_t offset, void *to, size_t bytes) {
    bool is_inside = offset <= cubin->size && bytes <= cubin->size - offset;
    if (is_inside) memcpy(to, cubin->data + offset, bytes);
    return is_inside;
}

size_t sw_stack_bytes(const sw_buffer *cubin) {
    Elf64_Ehdr head;
    if (!read_at(cubin, 0, &head, sizeof head) || memcmp(head.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    size_t most = 0;
    Elf64_Shdr section;
    for (size_t i = 0; i < head.e_shnum &&
                       read_at(cubin, head.e_shoff + i * sizeof section, &section, sizeof section);
         i++) {
        size_t at = section.sh_offset, end = at + section.sh_size;
        for (nv_info info;
             section.sh_type == SHT_CUDA_INFO && at < end && read_at(cubin, at, &info, sizeof info);
             at += sizeof info + (info.format == EIFMT_SVAL ? info.value : 0)) {
            struct {
                uint32_t kernel, bytes;
            } stack;
            if (info.attribute == EIATTR_MIN_STACK_SIZE &&
                read_at(cubin, at + sizeof info, &stack, sizeof stack) && stack.bytes > most)
                most = stack.bytes;
        }
    }
    return most;
}

/* ---- Accesses ---- */

/* A parsed load or store of `count` values of `width` bytes. `values` is one operand, or a vector's
 * list of them. */
typedef struct {
    bool loads, is_local;
    sw_span type, values, base;
    long offset;
    int count, width;
} access;

static bool is_access(sw_span opcode) {
    return sw_span_starts(opcode, "ld.") || sw_span_starts(opcode, "st.");
}

/* Whether the opcode is a load or store that may reach a frame: one of local memory, or a generic
 * one. */
static bool may_reach_frame(sw_span opcode) {
    static const char *const spaces[] = {".global", ".shared", ".param", ".const"};
    for (size_t i = 0; i < SW_COUNT_OF(spaces); i++)
        if (sw_span_find(opcode, spaces[i])) return false;
    return is_access(opcode);
}

/* Parses a statement such as "ld.local.v2.f64 {a, b}, [base+8]" or "st.u8 [base], a". */
static access read_access(const sw_ptx_statement *statement) {
    sw_span opcode = statement->opcode, after = statement->operands;
    access found = {.loads = *opcode.start == 'l', .is_local = sw_span_find(opcode, ".local")};
    const char *vector = sw_span_find(opcode, ".v2")   ? "2"
                         : sw_span_find(opcode, ".v4") ? "4"
                                                       : "1";
    found.count = *vector - '0';
    do found.type = sw_span_take(&opcode, ".");
    while (opcode.length);
    found.width = (int)strtol(found.type.start + 1, NULL, 10) / 8;

    sw_span before = sw_span_take(&after, "["), address = sw_span_take(&after, "]");
    found.base = sw_span_take(&address, "+");
    found.offset = address.length ? strtol(address.start, NULL, 0) : 0;
    sw_span_take(&after, ",");
    found.values = found.loads ? sw_span_between(before.start, sw_span_end(before) - 1) : after;
    return found;
}

/* ---- Analysis ---- */

typedef struct {
    sw_span name;
    int64_t own_bytes, bytes; /* Without and with the frames of the functions that it calls. */
} function;

typedef struct {
    size_t caller;
    sw_span callee;
} call;

/* What a first pass learns about the module: its call graph, and which pointers it makes. */
typedef struct {
    sw_buffer functions, calls;
    /* A frame pointer is converted to a generic one, so generic accesses may reach a frame. */
    bool has_generic_pointers;
    /* A function takes the address of a parameter, which stays on the real stack. So a local access
     * may not be to a frame. */
    bool has_stack_pointers;
} analysis;

static bool is_kernel(const sw_ptx_statement *definition) {
    return sw_span_find(definition->opcode, ".entry");
}

static bool is_call(sw_span opcode) { return sw_span_starts(opcode, "call"); }

static bool is_depot(const sw_ptx_statement *statement) {
    return sw_span_starts(statement->opcode, ".local") && sw_span_find(statement->operands, DEPOT);
}

static bool converts_local(sw_span opcode) {
    return sw_span_starts(opcode, "cvta.") && sw_span_find(opcode, ".local.u64");
}

static bool takes_parameter_address(const sw_ptx_statement *statement) {
    return sw_span_starts(statement->opcode, "mov.") &&
           (sw_span_find(statement->operands, "_param_") ||
            sw_span_find(statement->operands, "func_retval"));
}

/* Reads a depot's size from operands such as ".align 16 .b8 __local_depot0[4096]". False if it
 * needs more alignment than frames have. */
static bool measure_depot(sw_span operands, function *owner) {
    sw_span_take(&operands, ".align");
    long alignment = strtol(operands.start, NULL, 10);
    sw_span_take(&operands, "[");
    owner->own_bytes = sw_round_up(strtol(operands.start, NULL, 10), FRAME_ALIGNMENT);
    return alignment <= FRAME_ALIGNMENT;
}

/* Records a statement of the latest function. False if it rules out moving the frames. */
static bool analyse_statement(analysis *program, const sw_ptx_statement *statement,
                              bool in_kernel) {
    const sw_span opcode = statement->opcode;
    size_t count = program->functions.size / sizeof(function);
    if (is_depot(statement))
        return count &&
               measure_depot(statement->operands, (function *)program->functions.data + count - 1);
    if (is_call(opcode)) {
        call found = {.caller = count - 1};
        sw_span arguments;
        if (!count || !sw_ptx_function(statement, &found.callee, &arguments)) return false;
        sw_buffer_append(&program->calls, &found, sizeof found);
        return true;
    }
    if (may_reach_frame(opcode)) {
        int width = read_access(statement).width;
        return width && width <= 2 * WORD;
    }
    if (converts_local(opcode)) {
        program->has_generic_pointers |= !sw_span_find(opcode, ".to.");
        return true;
    }
    program->has_stack_pointers |= !in_kernel && takes_parameter_address(statement);
    /* The debug directives .loc and .file end with no semicolon, so the parser would merge them
     * with the next statement. */
    return !sw_span_find(opcode, ".loc") && !sw_span_starts(opcode, ".file") &&
           !sw_span_starts(opcode, "alloca");
}

static bool analyse_program(analysis *program, const char *ptx) {
    bool in_kernel = false;
    for (sw_ptx_statement next; (next = sw_ptx_next(&ptx)).kind;) {
        if (next.kind == SW_PTX_PLAIN && !analyse_statement(program, &next, in_kernel))
            return false;
        if (next.kind != SW_PTX_DEFINITION && next.kind != SW_PTX_DECLARATION) continue;
        function found = {0};
        sw_span parameters;
        if (!sw_ptx_function(&next, &found.name, &parameters)) return false;
        if (next.kind == SW_PTX_DECLARATION) continue;
        sw_buffer_append(&program->functions, &found, sizeof found);
        in_kernel = is_kernel(&next);
    }
    return !program->functions.failed && !program->calls.failed;
}

static const function *find_function(const analysis *program, sw_span name) {
    const function *functions = (const function *)program->functions.data;
    for (size_t i = 0; i < program->functions.size / sizeof(function); i++)
        if (functions[i].name.length == name.length &&
            memcmp(functions[i].name.start, name.start, (size_t)name.length) == 0)
            return &functions[i];
    return NULL;
}

/* The total frame bytes of the deepest call chain, by Bellman-Ford relaxation over the call graph.
 * 0 if a call is external or indirect, or if the sums never settle, because a function with a depot
 * is recursive. */
static int64_t deepest_frames(const analysis *program) {
    function *functions = (function *)program->functions.data;
    const call *calls = (const call *)program->calls.data;
    size_t count = program->functions.size / sizeof(function);
    int64_t deepest = 0;
    for (size_t i = 0; i < count; i++)
        deepest = sw_max(deepest, functions[i].bytes = functions[i].own_bytes);
    for (size_t round = 0; round <= count; round++) {
        bool has_grown = false;
        for (size_t i = 0; i < program->calls.size / sizeof(call); i++) {
            function *caller = &functions[calls[i].caller];
            const function *callee = find_function(program, calls[i].callee);
            if (!callee) return 0;
            if (caller->own_bytes + callee->bytes <= caller->bytes) continue;
            caller->bytes = caller->own_bytes + callee->bytes;
            deepest = sw_max(deepest, caller->bytes);
            has_grown = true;
        }
        if (!has_grown) return deepest;
    }
    return 0;
}

/* ---- Rewriting ---- */

/* Copies text, replacing the depot's name, blockIdx.x and gridDim.x by registers. */
static void copy(sw_buffer *to, sw_span text) {
    static const char *const changes[][2] = {
        {DEPOT, "%sw_frame"}, {"%ctaid.x", "%sw_block"}, {"%nctaid.x", "%sw_blocks"}};
    for (size_t i = 0; i < SW_COUNT_OF(changes); i++) {
        const char *found = sw_span_find(text, changes[i][0]);
        if (!found) continue;
        const char *after = found + strlen(changes[i][0]);
        after += strspn(after, "0123456789");
        sw_buffer_print(to, "%.*s%s", (int)(found - text.start), text.start, changes[i][1]);
        text = (sw_span){after, (int)(sw_span_end(text) - after)};
    }
    sw_buffer_append(to, text.start, (size_t)text.length);
}

/* Copies a function's head or a call, inserting `first` before its parameters or arguments. */
static void copy_with_first(sw_buffer *to, const sw_ptx_statement *statement, const char *first) {
    sw_span name, others;
    sw_ptx_function(statement, &name, &others);
    sw_buffer_print(to, "%.*s%s%s%.*s", (int)(others.start - statement->whole.start),
                    statement->whole.start, first, sw_span_starts(others, ")") ? "" : ", ",
                    SW_SPAN(others));
}

static void copy_head(sw_buffer *to, const sw_ptx_statement *head) {
    copy_with_first(to, head,
                    is_kernel(head)
                        ? ".param .u64 sw_scratch, .param .u32 sw_first, .param .u32 sw_all"
                        : ".reg .b64 %sw_frame, .reg .b32 %sw_block, .reg .b32 %sw_blocks");
}

/* Emits a function's head and prologue, which sets %sw_frame to the function's frame, %sw_top to
 * that frame's end, and %sw_lane to the lane's byte offset. */
static void open_function(sw_buffer *to, const sw_ptx_statement *definition, int64_t own_bytes,
                          int64_t frame_bytes) {
    copy_head(to, definition);
    sw_buffer_print(to, "\n{\n.reg .b64 %%sw_top, %%sw_lane, %%sw_at, %%sw_wide;\n"
                        ".reg .b32 %%sw_low, %%sw_high;\n.reg .pred %%sw_in_frame;\n");
    if (is_kernel(definition))
        sw_buffer_print(to,
                        ".reg .b64 %%sw_frame;\n.reg .b32 %%sw_block, %%sw_blocks, %%sw_thread;\n"
                        "ld.param.u32 %%sw_blocks, [sw_all];\n"
                        "ld.param.u32 %%sw_block, [sw_first];\n"
                        "mov.u32 %%sw_low, %%ctaid.x;\n"
                        "add.u32 %%sw_block, %%sw_block, %%sw_low;\n"
                        "mov.u32 %%sw_high, %%ntid.x;\n"
                        "mov.u32 %%sw_thread, %%tid.x;\n"
                        "mad.lo.u32 %%sw_thread, %%sw_low, %%sw_high, %%sw_thread;\n"
                        "shr.u32 %%sw_low, %%sw_thread, 5;\n"
                        "ld.param.u64 %%sw_frame, [sw_scratch];\n"
                        "shr.u64 %%sw_frame, %%sw_frame, 5;\n"
                        "or.b64 %%sw_frame, %%sw_frame, %d;\n"
                        "add.u64 %%sw_frame, %%sw_frame, " FRAME_BIT " + 1;\n"
                        "mad.wide.u32 %%sw_frame, %%sw_low, %ld, %%sw_frame;\n",
                        FRAME_ALIGNMENT - 1, (long)frame_bytes);
    sw_buffer_print(to,
                    "add.u64 %%sw_top, %%sw_frame, %ld;\n"
                    "mov.u32 %%sw_low, %%laneid;\nmul.wide.u32 %%sw_lane, %%sw_low, %d;\n",
                    (long)own_bytes, WORD);
}

/* Emits a global load or store of at most a word, at `offset` from %sw_at. */
static void move_piece(sw_buffer *to, bool loads, const char *type, sw_span value, long offset) {
    if (loads)
        sw_buffer_print(to, "ld.global.%s %.*s, [%%sw_at+%ld];\n", type, SW_SPAN(value), offset);
    else
        sw_buffer_print(to, "st.global.%s [%%sw_at+%ld], %.*s;\n", type, offset, SW_SPAN(value));
}

static void move_two_words(sw_buffer *to, bool loads, const char *type, sw_span value,
                           long offset) {
    static const sw_span low = {"%sw_low", 7}, high = {"%sw_high", 8};
    if (!loads)
        sw_buffer_print(to, "mov.%s %%sw_wide, %.*s;\nmov.b64 {%%sw_low, %%sw_high}, %%sw_wide;\n",
                        type, SW_SPAN(value));
    move_piece(to, loads, "b32", low, offset);
    move_piece(to, loads, "b32", high, offset + (long)SW_WARP * WORD);
    if (loads) sw_buffer_print(to, "mov.b64 %.*s, {%%sw_low, %%sw_high};\n", SW_SPAN(value));
}

/* Emits an access to a frame, whose base is in %sw_at. An access is aligned to its size, so one
 * shorter than a word lies within a word, and any other starts one. */
static void access_frame(sw_buffer *to, access what) {
    bool is_short = what.count * what.width < WORD, is_whole = what.count * what.width <= WORD;
    if (is_short)
        sw_buffer_print(to,
                        "add.u64 %%sw_at, %%sw_at, %ld;\nand.b64 %%sw_wide, %%sw_at, %d;\n"
                        "mad.lo.s64 %%sw_wide, %%sw_wide, %d, %%sw_lane;\n",
                        what.offset % WORD, WORD - 1, 1 - SW_WARP);
    sw_buffer_print(to, "mad.lo.u64 %%sw_at, %%sw_at, %d, %s;\n", SW_WARP,
                    is_short ? "%sw_wide" : "%sw_lane");
    long start = SW_WARP * (what.offset - (is_short ? what.offset % WORD : 0));
    char type[16];
    const char *vector = !is_whole || what.count == 1 ? "" : what.count == 2 ? "v2." : "v4.";
    snprintf(type, sizeof type, "%s%.*s", vector, SW_SPAN(what.type));
    if (is_whole) {
        move_piece(to, what.loads, type, what.values, start);
        return;
    }
    if (sw_span_starts(what.values, "{"))
        what.values = sw_span_between(what.values.start + 1, sw_span_end(what.values) - 1);
    for (long byte = 0; what.values.length; byte += what.width) {
        sw_span value = sw_span_take(&what.values, ",");
        long offset = start + byte / WORD * WORD * SW_WARP + byte % WORD;
        if (value.length == 1 && *value.start == '_') continue; /* A sink operand. */
        (what.width > WORD ? move_two_words : move_piece)(to, what.loads, type, value, offset);
    }
}

/* Rewrites a load or store to go to the frame. If `is_in_doubt`, the code tests bit 62 at run time,
 * and uses any other pointer as a generic one. */
static void rewrite_access(sw_buffer *to, const sw_ptx_statement *statement, bool is_in_doubt) {
    const access what = read_access(statement);
    sw_buffer_print(to, "{\n");
    if (statement->guard.length)
        sw_buffer_print(to, "%.*s bra sw_guarded;\nbra sw_done;\nsw_guarded:\n",
                        SW_SPAN(statement->guard));
    sw_buffer_print(to, "mov.u64 %%sw_at, ");
    copy(to, what.base);
    sw_buffer_print(to, ";\n");
    if (is_in_doubt) {
        sw_span rest = sw_span_between(statement->opcode.start, sw_span_end(statement->whole));
        sw_buffer_print(to, "setp.ge.s64 %%sw_in_frame, %%sw_at, " FRAME_BIT ";\n"
                            "@%%sw_in_frame bra sw_framed;\n");
        if (what.is_local) copy(to, sw_span_take(&rest, ".local"));
        copy(to, rest);
        sw_buffer_print(to, ";\nbra sw_done;\nsw_framed:\n");
    }
    access_frame(to, what);
    sw_buffer_print(to, "%s}\n", is_in_doubt || statement->guard.length ? "sw_done:\n" : "");
}

/* Rewrites one instruction or directive. Local and generic pointers now have the same form, so a
 * cvta between them becomes a mov. */
static void rewrite_statement(sw_buffer *to, const analysis *program,
                              const sw_ptx_statement *statement, bool in_kernel) {
    const sw_span opcode = statement->opcode;
    bool is_local = sw_span_find(opcode, ".local");
    if (is_depot(statement)) return;
    if (may_reach_frame(opcode) && (is_local || program->has_generic_pointers)) {
        rewrite_access(to, statement, !is_local || program->has_stack_pointers);
        return;
    }
    if (is_call(opcode)) {
        copy_with_first(to, statement, "%sw_top, %sw_block, %sw_blocks");
    } else if (converts_local(opcode)) {
        sw_buffer_print(to, "%.*s mov.u64 ", SW_SPAN(statement->guard));
        copy(to, statement->operands);
    } else {
        copy(to, statement->whole);
    }
    sw_buffer_print(to, ";\n");
    if (in_kernel || !takes_parameter_address(statement)) return;
    sw_span operands = statement->operands, pointer = sw_span_take(&operands, ",");
    sw_buffer_print(to, "cvta.local.u64 %.*s, %.*s;\n", SW_SPAN(pointer), SW_SPAN(pointer));
}

static void rewrite_program(sw_buffer *to, const analysis *program, const char *ptx,
                            int64_t frame_bytes) {
    const function *coming = (const function *)program->functions.data;
    bool in_kernel = false;
    for (sw_ptx_statement next; (next = sw_ptx_next(&ptx)).kind;) {
        if (next.kind == SW_PTX_PLAIN) {
            rewrite_statement(to, program, &next, in_kernel);
        } else if (next.kind == SW_PTX_MARK) {
            sw_buffer_print(to, "%.*s\n", SW_SPAN(next.whole));
        } else if (next.kind == SW_PTX_DECLARATION) {
            copy_head(to, &next);
            sw_buffer_print(to, ";\n");
        } else if (next.kind == SW_PTX_DEFINITION) {
            in_kernel = is_kernel(&next);
            open_function(to, &next, coming++->own_bytes, frame_bytes);
        }
    }
}

size_t sw_move_frames(char *ptx, sw_buffer *moved) {
    analysis program = {0};
    sw_ptx_blank_comments(ptx);
    int64_t frame_bytes = analyse_program(&program, ptx) ? deepest_frames(&program) : 0;
    if (frame_bytes > MOST_FRAME_BYTES) frame_bytes = 0;
    if (frame_bytes && moved) rewrite_program(moved, &program, ptx, frame_bytes);
    if (moved) moved->failed |= program.functions.failed || program.calls.failed;
    sw_buffer_free(&program.functions);
    sw_buffer_free(&program.calls);
    return (size_t)frame_bytes;
}

size_t sw_frame_bytes(char *ptx) { return sw_move_frames(ptx, NULL); }
