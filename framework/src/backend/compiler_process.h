/* Running a program apart from the caller's signals, descriptors and preloaded libraries. */
#ifndef HWI_COMPILER_PROCESS_H
#define HWI_COMPILER_PROCESS_H

typedef enum {
    HWI_PROCESS_NOT_STARTED, /* `code` is an errno */
    HWI_PROCESS_EXITED,      /* `code` is its status; 0 too if the caller's handling of SIGCHLD took the status */
    HWI_PROCESS_KILLED,      /* `code` is the signal */
    HWI_PROCESS_TIMED_OUT
} hwi_process_ending;

typedef struct {
    hwi_process_ending ending;
    int code;
    char output[512]; /* the start of its standard output and error */
} hwi_process_result;

/* Find arguments[0] on the PATH and run it with `folder` as its TMPDIR. After `seconds`, kill it and its children. */
hwi_process_result hwi_process_run(char *const arguments[], const char *folder, double seconds);

#endif
