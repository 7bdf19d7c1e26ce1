// What the applications' C twins share.
#pragma once

#include <stdint.h>

#include "common.h"

// Where a sum runs down a column, a thread takes this many columns side by side.
enum { kStrip = 64 };

static inline int least(int a, int b) { return a < b ? a : b; }
static inline int most(int a, int b) { return a > b ? a : b; }
