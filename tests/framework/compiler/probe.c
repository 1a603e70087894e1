/* Loads generated code as a stage would, and prints on each rank what came of it: a line for each NUMBER, then the
 * notice.
 *
 * Usage: probe load|cache SAVED_SECONDS [KEY=VALUE | RANK:KEY=VALUE | NUMBER | RANK:NUMBER]...
 * The keys are the tuning options, and signals=unusual. The code for NUMBER returns 10 * NUMBER plus the instruction
 * set that it was compiled for. */
#include "backend/module.h"

#include <halowave/compiler.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

typedef int probe_function(double *to, const double *from, size_t count);

static char *generate(const void *number, hw_isa isa)
{
    static const char text[] = "#if defined __AVX512VL__\n#define ISA 2\n"
                               "#elif defined __AVX2__ && defined __FMA__\n#define ISA 1\n"
                               "#else\n#define ISA 0\n#endif\n"
                               "_Static_assert(ISA == %d, \"the flags are another instruction set's\");\n"
                               "int hw_generated(double *to, const double *from, __SIZE_TYPE__ count) {\n"
                               "    __builtin_memcpy(to, from, count * sizeof *to);\n"
                               "    __builtin_memset(to + count, 0, count * sizeof *to);\n"
                               "    to[0] = to[0] * to[0] - to[1];\n"
                               "    to[1] = (to[1] + 1e30) - 1e30;\n"
                               "    return 10 * %s + ISA;\n}\n";
    char *source;
    return asprintf(&source, text, (int)isa, (const char *)number) < 0 ? NULL : source;
}

/* Contraction would leave 2^-60 in the first value, and reassociation the second unchanged. */
static void report(int rank, const hwi_module *module)
{
    double from[2] = {1 + 0x1p-30, 1 + 0x1p-29}, to[4] = {1, 1, 1, 1};
    if (!module) {
        printf("%d interpreted\n", rank);
        return;
    }
    const int answer = ((probe_function *)hwi_module_entry(module))(to, from, 2);
    printf("%d %d%s\n", rank, answer, to[0] == 0 && to[1] == 0 && to[3] == 0 ? "" : " with wrong arithmetic");
}

static void do_nothing(int number)
{
    (void)number;
}

/* Children are reaped at once, a timer interrupts every system call, and SIGUSR2 is blocked. */
static void make_signals_unusual(void)
{
    signal(SIGCHLD, SIG_IGN);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
}

static void set_key(hw_options *options, char *word)
{
    const char *key = strsep(&word, "=");
    if (strcmp(key, "signals") == 0)
        make_signals_unusual();
    else if (hw_options_set(options, key, word) != HW_OK)
        exit(77);
}

/* Odd modules stay loaded, so that later ones meet both used and freed descriptors. */
static int load_all(double saved_seconds, char **words)
{
    int rank, count = 0;
    hw_options *options;
    hwi_module *kept[64] = {0};
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    hw_options_create(&options);
    for (; *words; words++) {
        char *colon = strchr(*words, ':'), *word = colon ? colon + 1 : *words;
        if (colon && atoi(*words) != rank) continue;
        if (strchr(word, '=')) {
            set_key(options, word);
            continue;
        }
        hwi_module *module = hwi_module_load(MPI_COMM_WORLD, options, saved_seconds, generate, word);
        report(rank, module);
        if (atoi(word) % 2)
            kept[count++] = module;
        else
            hwi_module_unload(module);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    while (count) hwi_module_unload(kept[--count]);
    hw_options_destroy(options);
    MPI_Finalize();
    return rank;
}

int main(int argc, char **argv)
{
    if (argc < 4) return 2;
    int rank = 0;
    signal(SIGTERM, do_nothing); /* as a run that stops in good order does */
    if (strcmp(argv[1], "cache") == 0)
        hwi_module_cache(NULL, atof(argv[2]), generate, argv[3]);
    else
        rank = load_all(atof(argv[2]), argv + 3);
    if (hw_compiler_notice()) printf("%d notice: %s\n", rank, hw_compiler_notice());
    return 0;
}
