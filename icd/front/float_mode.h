/* The host may have changed the rounding mode, flushed denormals or unmasked
 * exceptions. The driver runs with the defaults, which its threads inherit, and
 * the host gets its own mode and exception flags back. */
#ifndef TREFOIL_FLOAT_MODE_H
#define TREFOIL_FLOAT_MODE_H

#ifdef __x86_64__
#include <xmmintrin.h>

typedef unsigned float_mode;

enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f };

static inline float_mode use_default_float_mode(void)
{
    float_mode host = _mm_getcsr();
    if ((host & ~MXCSR_FLAGS) != MXCSR_DEFAULT) _mm_setcsr(MXCSR_DEFAULT);
    return host;
}

static inline void restore_float_mode(const float_mode *host)
{
    if (_mm_getcsr() != *host) _mm_setcsr(*host);
}
#else
#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode use_default_float_mode(void)
{
    float_mode host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}

static inline void restore_float_mode(const float_mode *host) { fesetenv(host); }
#endif

/* In force until the enclosing block is left. */
#define DEFAULT_FLOAT_MODE \
    __attribute__((cleanup(restore_float_mode), unused)) float_mode host_mode = use_default_float_mode()

#endif
