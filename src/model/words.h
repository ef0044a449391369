/* A key as words: unsigned integers which, compared from the first, are in the same order as the
 * keys. CUB calls this twiddling. The radix sort and top_k work on words, whatever the key's
 * type. */
#pragma once
#include "model/type.h"

/* How a key's leaves are laid out in its words. For a small key this is 0, and they are packed one
 * after another. A large key's leaves are visited by loops in any order, so each goes to this many
 * times its offset in the key: 2 if complex numbers need space for their extra byte, and else 1. */
int64_t sw_key_spread(const sw_type *key);
/* How many bytes of the words a key takes. */
int64_t sw_key_bytes(const sw_type *key);
/* The type of a key's words: uint32 or uint64; or for a multi-word key, a record of its first word
 * and a record of the later ones. NULL on failure. */
const sw_type *sw_words_type(const sw_type *key);
