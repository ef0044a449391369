/* Hashing of bytes. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A hash for tables and for detecting accidental damage. It is not proof against an adversary. */
uint64_t sw_hash(const void *bytes, size_t size, uint64_t seed);
