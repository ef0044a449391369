/* The radix keys of order_bits.h for float16 and bfloat16. They are made from the 16 bits in
 * memory, and not from the widened float, so a sort has half as many bits to order. */
#pragma once
#include "device/scalar/halves.h"
#include "device/scalar/order_bits.h"

#define SW_SAME_BITS(bits) (bits)
#define SW_IS_FLOAT16_NAN(bits) (((bits)&0x7fff) > 0x7c00)
#define SW_IS_BFLOAT16_NAN(bits) (((bits)&0x7fff) > 0x7f80)
SW_DEFINE_FLOAT_BITS(float16, uint16_t, uint16_t, 0x7e00U, SW_SAME_BITS, SW_IS_FLOAT16_NAN)
SW_DEFINE_FLOAT_BITS(bfloat16, uint16_t, uint16_t, 0x7fc0U, SW_SAME_BITS, SW_IS_BFLOAT16_NAN)
