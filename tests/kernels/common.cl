#include <scale.h>

#define SCALED(x) \
    ((x) * SCALE)
