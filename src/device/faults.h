/* What a kernel may leave in the error word. The host and the kernels share this file. */
#pragma once

enum { SW_BAD_INDEX = 1, SW_BAD_SEGMENT };
/* A cast's. */
enum { SW_NOT_ASCII = 8, SW_NOT_AN_INTEGER, SW_NOT_A_NUMBER, SW_NOT_A_DATE, SW_NO_ROOM_FOR_DATE };
/* Arithmetic's. */
enum { SW_NEGATIVE_EXPONENT = 13, SW_INTEGER_OVERFLOW, SW_TIME_OVERFLOW };
/* A histogram's. */
enum { SW_BAD_RANGE = 16, SW_BAD_EDGES, SW_NARROW_BINS };
/* A fold's. It has a byte of its own, since a bad index often makes a fold's check fail too. */
enum { SW_NOT_ASSOCIATIVE_BYTE = 2 };
/* A bad range counts as empty too, so an empty segment sets only this byte, and hides neither. */
enum { SW_EMPTY_SEGMENT_BYTE = 1 };
