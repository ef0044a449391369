#pragma once
#include "model/signature.h"

/* Refuses a C operator whose body is one arithmetic expression that is plainly not associative. */
sw_status sw_check_associative(const sw_signature *signature);
