/* Turns the signals that a faulty kernel raises into errors. One thread at a time may use this. */
#pragma once
#include "emulator.h"

/* Until traps_release(), a fault on the calling thread calls `escape`, which must not return. */
void traps_catch(void (*escape)(CUresult error, const char *what));
void traps_release(void);
