#include <roctracer/roctx.h>
