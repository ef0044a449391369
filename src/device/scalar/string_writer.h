/* Writing and reading a string a character at a time. */
#pragma once
#include "device/scalar/casts.h"

/* `length` also counts the characters that had no room. The rest of the string is left alone. */
typedef struct {
    void *chars;
    int width, count, length;
} sw_string_writer;

SW_FUNCTION void sw_write(sw_string_writer *writer, uint32_t code) {
    if (writer->length < writer->count)
        sw_put_char(writer->chars, writer->width, writer->length, code);
    writer->length++;
}

SW_ROUTINE void sw_write_word(sw_string_writer *writer, const char *word) {
    while (*word) sw_write(writer, (uint8_t)*word++);
}

/* Zeros lead up to `least` digits. */
SW_ROUTINE void sw_write_digits(sw_string_writer *writer, uint64_t number, int least) {
    int digits = 1;
    for (uint64_t rest = number; rest >= 10 || digits < least; rest /= 10) digits++;
    for (int at = writer->length + digits - 1; at >= writer->length; at--, number /= 10)
        if (at < writer->count) sw_put_char(writer->chars, writer->width, at, '0' + number % 10);
    writer->length += digits;
}

SW_FUNCTION uint64_t sw_power_of_ten(int exponent) {
    uint64_t power = 1;
    for (int i = 0; i < exponent; i++) power *= 10;
    return power;
}

typedef struct {
    const void *chars;
    int width, end, at;
    bool is_bad;
} sw_reader;

SW_FUNCTION sw_reader sw_reader_of(const void *chars, int width, int count) {
    return sw_make(sw_reader, chars, width, sw_count_chars(chars, width, count), 0, false);
}

/* 0 past the end. */
SW_FUNCTION uint32_t sw_peek(const sw_reader *reader, int ahead) {
    return sw_char_at(reader->chars, reader->width, reader->end, reader->at + ahead);
}

SW_FUNCTION bool sw_sees_digit(const sw_reader *reader, int ahead) {
    return sw_peek(reader, ahead) - '0' < 10;
}

SW_FUNCTION uint32_t sw_read_digit(sw_reader *reader) {
    return sw_char_at(reader->chars, reader->width, reader->end, reader->at++) - '0';
}

/* These two move past what they are given, if it comes next. */
SW_FUNCTION bool sw_accept(sw_reader *reader, uint32_t code) {
    const bool matches = sw_peek(reader, 0) == code;
    reader->at += matches;
    return matches;
}

/* `word` is small letters, which capitals match too. */
SW_ROUTINE bool sw_accept_word(sw_reader *reader, const char *word) {
    int length = 0;
    for (; word[length]; length++)
        if ((sw_peek(reader, length) | ('a' - 'A')) != (uint8_t)word[length]) return false;
    reader->at += length;
    return true;
}

/* Whether it was a minus. There need be none. */
SW_FUNCTION bool sw_read_sign(sw_reader *reader) {
    return !sw_accept(reader, '+') && sw_accept(reader, '-');
}

SW_FUNCTION void sw_skip_spaces(sw_reader *reader) {
    while (sw_peek(reader, 0) == ' ' || sw_peek(reader, 0) - '\t' < 5) reader->at++;
}

/* Reports `fault` unless all was sound, and only spaces are left. */
SW_FUNCTION void sw_finish_reading(sw_reader *reader, sw_bounds bounds, uint32_t fault) {
    sw_skip_spaces(reader);
    if (reader->is_bad || reader->at < reader->end) *bounds = fault;
}
