/* The tables that read_header.py writes from swath.h, at build time. */
#pragma once
#include <swath/swath.h>

/* What Python passes for a parameter, or a member of a struct, of each C type. None is all zeros.
 * Call.input() and Call.destination() give the Views and Nodes, and binding_for() the operators. */
typedef enum {
    AS_INPUT,            /* sw_iter: a View or a Node. */
    AS_OUTPUT,           /* sw_output: a View or a Node. */
    AS_INPUTS,           /* const sw_iter *: a tuple of them. */
    AS_OUTPUTS,          /* const sw_output *: a tuple of them. */
    AS_OPERATOR,         /* sw_op: an Operator, or a pair of one and its captures. */
    AS_OPERATOR_POINTER, /* const sw_op *: one such operator, or a list of them. */
    AS_TYPE,             /* const sw_type *: a dtype. */
    AS_TEXT,             /* const char *: a str. */
    AS_FLAG,             /* bool: any object, so check a user's with as_flag(). */
    AS_INT,              /* int, or an enum. */
    AS_INT64,
    AS_DOUBLE,
    AS_DOUBLES,        /* const double *: their bytes. */
    AS_STRUCT,         /* A struct such as sw_segments: a dict of its members that are not zero. */
    AS_STRUCT_POINTER, /* A pointer to a struct such as sw_fold: such a dict. */
} conversion;

typedef struct {
    const char *name;
    size_t offset;
    conversion conversion;
    const struct layout *layout; /* A struct's. */
} member;

typedef struct layout {
    size_t size;
    int count;
    const member *members;
} layout;

typedef struct {
    const char *name;        /* The function's, without its prefix. */
    const layout *arguments; /* Of a struct that has its parameters after the queue. */
    sw_status (*run)(sw_queue queue, const void *arguments);
} algorithm;

typedef struct {
    const char *name; /* An enumerator's, without its prefix. */
    int value;
} constant;

/* Each ends with a row whose name is NULL. */
extern const algorithm algorithms[];
extern const constant constants[];
