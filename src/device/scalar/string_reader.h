/* Reads a fixed-size string a character at a time, for the parsers behind casts from text. */
#pragma once
#include "device/scalar/casts.h"

/* A position `at` in a string of `end` characters. A parser sets `is_bad` on a syntax error, and
 * carries on. */
typedef struct {
    const void *chars;
    int width, end, at;
    bool is_bad;
} sw_reader;

SW_FUNCTION sw_reader sw_reader_of(const void *chars, int width, int count) {
    return sw_make(sw_reader, chars, width, sw_count_chars(chars, width, count), 0, false);
}

/* The character `ahead` places after the position, or 0 past the end. */
SW_FUNCTION uint32_t sw_peek(const sw_reader *reader, int ahead) {
    return sw_char_at(reader->chars, reader->width, reader->end, reader->at + ahead);
}

SW_FUNCTION bool sw_sees_digit(const sw_reader *reader, int ahead) {
    return sw_peek(reader, ahead) - '0' < 10;
}

SW_FUNCTION uint32_t sw_read_digit(sw_reader *reader) {
    return sw_char_at(reader->chars, reader->width, reader->end, reader->at++) - '0';
}

/* Consumes the character `code` if it comes next, and returns whether it did. */
SW_FUNCTION bool sw_accept(sw_reader *reader, uint32_t code) {
    const bool matches = sw_peek(reader, 0) == code;
    reader->at += matches;
    return matches;
}

/* Consumes `letters`, which are lower-case, if they come next in either case. Returns whether it
 * did. */
SW_ROUTINE bool sw_accept_letters(sw_reader *reader, const char *letters) {
    int length = 0;
    for (; letters[length]; length++)
        if ((sw_peek(reader, length) | ('a' - 'A')) != (uint8_t)letters[length]) return false;
    reader->at += length;
    return true;
}

/* Consumes an optional + or -, and returns whether it was a minus. */
SW_FUNCTION bool sw_read_sign(sw_reader *reader) {
    return !sw_accept(reader, '+') && sw_accept(reader, '-');
}

SW_FUNCTION void sw_skip_spaces(sw_reader *reader) {
    while (sw_peek(reader, 0) == ' ' || sw_peek(reader, 0) - '\t' < 5) reader->at++;
}

/* Reports `fault` if there was a syntax error, or if anything but white space is left. */
SW_FUNCTION void sw_finish_reading(sw_reader *reader, sw_bounds bounds, uint32_t fault) {
    sw_skip_spaces(reader);
    if (reader->is_bad || reader->at < reader->end) *bounds = fault;
}
