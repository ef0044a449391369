/* The faults that a kernel can report in the error word (sw_bounds in device/prelude.h). The host
 * includes this file too, and turns them into messages in model/fault_messages.c. */
#pragma once

/* An index out of range, and a segment whose bounds are out of range or order. */
enum { SW_BAD_INDEX = 1, SW_BAD_SEGMENT };
/* Faults of casts to and from text. */
enum { SW_NOT_ASCII = 8, SW_NOT_AN_INTEGER, SW_NOT_A_NUMBER, SW_NOT_A_DATE, SW_DATE_TOO_LONG };
/* Faults of arithmetic. */
enum { SW_NEGATIVE_EXPONENT = 13, SW_INTEGER_OVERFLOW, SW_TIME_OVERFLOW };
/* Faults in a histogram's bins. */
enum { SW_BAD_RANGE = 16, SW_BAD_EDGES, SW_NARROW_BINS };
/* The byte of the error word that a fold sets when its associativity check fails. A bad index often
 * makes that check fail too, and must not be overwritten by it. */
enum { SW_NOT_ASSOCIATIVE_BYTE = 2 };
/* The byte of the error word that reports an empty segment. A segment with bad bounds also counts
 * as empty, and this separate byte keeps that from hiding the real fault. */
enum { SW_EMPTY_SEGMENT_BYTE = 1 };
