/* Appends characters to a fixed-size string, for casts to text. */
#pragma once
#include "device/scalar/casts.h"

/* A position in a string of `count` characters of `width` bytes. As with snprintf(), `length` also
 * counts the characters that did not fit. The rest of the string is left as it was. */
typedef struct {
    void *chars;
    int width, count, length;
} sw_string_writer;

SW_FUNCTION void sw_write(sw_string_writer *writer, uint32_t code) {
    if (writer->length < writer->count)
        sw_put_char(writer->chars, writer->width, writer->length, code);
    writer->length++;
}

SW_ROUTINE void sw_write_text(sw_string_writer *writer, const char *text) {
    while (*text) sw_write(writer, (uint8_t)*text++);
}

/* Writes `number` in decimal, with leading zeros up to `least` digits. */
SW_ROUTINE void sw_write_digits(sw_string_writer *writer, uint64_t number, int least) {
    int digits = 1;
    for (uint64_t rest = number; rest >= 10 || digits < least; rest /= 10) digits++;
    for (int at = writer->length + digits - 1; at >= writer->length; at--, number /= 10)
        if (at < writer->count) sw_put_char(writer->chars, writer->width, at, '0' + number % 10);
    writer->length += digits;
}
