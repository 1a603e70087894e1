/* gcc reads this before each C or C++ file of mpicc --check. It expands its built-in string functions in line, with no
 * hooks, and no option stops that where the C and C++ libraries' headers call them by their __builtin_ names. So those
 * become real calls, which the linker wraps. */
#if !defined HWM_HOOKS_BUILTINS_H && !defined __ASSEMBLER__
#define HWM_HOOKS_BUILTINS_H
#pragma GCC system_header

#define HWM_HOOKED(type, name, parameters) \
    extern type __hwm_##name parameters __asm__(#name) __attribute__((__nothrow__, __visibility__("default")))

#ifdef __cplusplus
extern "C" {
#endif
HWM_HOOKED(void *, memcpy, (void *, const void *, __SIZE_TYPE__));
HWM_HOOKED(void *, memmove, (void *, const void *, __SIZE_TYPE__));
HWM_HOOKED(void *, mempcpy, (void *, const void *, __SIZE_TYPE__));
HWM_HOOKED(void *, memset, (void *, int, __SIZE_TYPE__));
HWM_HOOKED(int, memcmp, (const void *, const void *, __SIZE_TYPE__));
HWM_HOOKED(int, bcmp, (const void *, const void *, __SIZE_TYPE__));
HWM_HOOKED(char *, strcpy, (char *, const char *));
HWM_HOOKED(char *, strncpy, (char *, const char *, __SIZE_TYPE__));
HWM_HOOKED(void *, __memcpy_chk, (void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__));
HWM_HOOKED(void *, __memmove_chk, (void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__));
HWM_HOOKED(void *, __mempcpy_chk, (void *, const void *, __SIZE_TYPE__, __SIZE_TYPE__));
HWM_HOOKED(void *, __memset_chk, (void *, int, __SIZE_TYPE__, __SIZE_TYPE__));
HWM_HOOKED(char *, __strcpy_chk, (char *, const char *, __SIZE_TYPE__));
HWM_HOOKED(char *, __strncpy_chk, (char *, const char *, __SIZE_TYPE__, __SIZE_TYPE__));
#ifdef __cplusplus
}
#endif
#undef HWM_HOOKED

#define __builtin_memcpy(...) __hwm_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) __hwm_memmove(__VA_ARGS__)
#define __builtin_mempcpy(...) __hwm_mempcpy(__VA_ARGS__)
#define __builtin_memset(...) __hwm_memset(__VA_ARGS__)
#define __builtin_bcmp(...) __hwm_bcmp(__VA_ARGS__)
#define __builtin_strcpy(...) __hwm_strcpy(__VA_ARGS__)
#define __builtin_strncpy(...) __hwm_strncpy(__VA_ARGS__)
#define __builtin___memcpy_chk(...) __hwm___memcpy_chk(__VA_ARGS__)
#define __builtin___memmove_chk(...) __hwm___memmove_chk(__VA_ARGS__)
#define __builtin___mempcpy_chk(...) __hwm___mempcpy_chk(__VA_ARGS__)
#define __builtin___memset_chk(...) __hwm___memset_chk(__VA_ARGS__)
#define __builtin___strcpy_chk(...) __hwm___strcpy_chk(__VA_ARGS__)
#define __builtin___strncpy_chk(...) __hwm___strncpy_chk(__VA_ARGS__)

/* This one may be part of a constant expression. */
#ifdef __cplusplus
#define __builtin_memcmp(...) \
    (__builtin_is_constant_evaluated() ? __builtin_memcmp(__VA_ARGS__) : __hwm_memcmp(__VA_ARGS__))
#else
#define __builtin_memcmp(...)                                                                                 \
    __builtin_choose_expr(__builtin_constant_p(__builtin_memcmp(__VA_ARGS__)), __builtin_memcmp(__VA_ARGS__), \
                          __hwm_memcmp(__VA_ARGS__))
#endif

#endif
