/* The score of one alignment by an exact routine of parasail, WFA2 or edlib, with halowave's scoring.
 *
 *     peer_alignment ROUTINE A.fa B.fa edit|dna|blosum62 LIMIT
 *
 * ROUTINE is wfa2, biwfa, edlib or a name of parasail's. Prints the score and the seconds. In place of the score it
 * prints "saturated" if the routine's cells are too narrow, and "slow" after LIMIT seconds of the processor's time. */
#include <edlib.h>
#include <omp.h>
#include <parasail.h>
#include <parasail/io.h>
#include <parasail/matrices/blosum62.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* It needs the standard headers first. */
#include <wavefront/wfa.h>

enum { MATCH = 2, MISMATCH = -3, GAP_OPEN = 5, GAP_EXTEND = 2, PROTEIN_GAP_OPEN = 11, PROTEIN_GAP_EXTEND = 1 };
enum { DIVISOR = 2 }; /* common to the penalties of WFA2, whose steps grow with them */
enum { SATURATED = INT32_MIN };

typedef struct {
    const char *letters;
    int length;
} sequence;

static int by_edlib(sequence a, sequence b)
{
    const EdlibAlignResult result = edlibAlign(a.letters, a.length, b.letters, b.length, edlibDefaultAlignConfig());
    if (result.status != EDLIB_STATUS_OK) exit(1);
    return result.editDistance;
}

/* WFA2 minimises penalties with a match of 0. Twice the score is MATCH for each letter, less these penalties (Eizenga
 * and Paten's transformation). Its gap of k letters costs an opening and k extensions. Its default heuristic is
 * inexact. */
static int by_wfa2(sequence a, sequence b, bool edits, bool bidirectional)
{
    wavefront_aligner_attr_t attributes = wavefront_aligner_attr_default;
    attributes.distance_metric = edits ? edit : gap_affine;
    attributes.affine_penalties = (affine_penalties_t){.mismatch = 2 * (MATCH - MISMATCH) / DIVISOR,
                                                       .gap_opening = 2 * (GAP_OPEN - GAP_EXTEND) / DIVISOR,
                                                       .gap_extension = (2 * GAP_EXTEND + MATCH) / DIVISOR};
    attributes.alignment_scope = compute_score;
    attributes.heuristic.strategy = wf_heuristic_none;
    attributes.memory_mode = bidirectional ? wavefront_memory_ultralow : wavefront_memory_high;
    wavefront_aligner_t *aligner = wavefront_aligner_new(&attributes);
    if (wavefront_align(aligner, a.letters, a.length, b.letters, b.length) != WF_STATUS_SUCCESSFUL) exit(1);
    const int penalty = abs(aligner->cigar->score);
    return edits ? penalty : (MATCH * (a.length + b.length) - DIVISOR * penalty) / 2;
}

static int by_parasail(parasail_function_t *routine, sequence a, sequence b, bool protein)
{
    if (!routine) exit(2);
    const parasail_matrix_t *matrix = protein ? &parasail_blosum62 : parasail_matrix_create("ACGT", MATCH, MISMATCH);
    const parasail_result_t *result =
        routine(a.letters, a.length, b.letters, b.length, protein ? PROTEIN_GAP_OPEN : GAP_OPEN,
                protein ? PROTEIN_GAP_EXTEND : GAP_EXTEND, matrix);
    if (!result) exit(1);
    return parasail_result_is_saturated(result) ? SATURATED : parasail_result_get_score(result);
}

static int score(const char *routine, sequence a, sequence b, const char *scoring)
{
    if (strcmp(routine, "edlib") == 0) return by_edlib(a, b);
    if (strstr(routine, "wfa")) return by_wfa2(a, b, strcmp(scoring, "edit") == 0, strcmp(routine, "biwfa") == 0);
    return by_parasail(parasail_lookup_function(routine), a, b, strcmp(scoring, "blosum62") == 0);
}

static sequence read_sequence(const char *path)
{
    const parasail_sequences_t *file = parasail_sequences_from_file(path);
    if (!file) exit(1);
    return (sequence){file->seqs[0].seq.s, (int)file->seqs[0].seq.l};
}

static void give_up(int number)
{
    static const char line[] = "slow inf\n";
    (void)number;
    _exit(write(STDOUT_FILENO, line, sizeof line - 1) < 0);
}

int main(int argc, char **argv)
{
    if (argc != 6) return 2;
    const sequence a = read_sequence(argv[2]), b = read_sequence(argv[3]);
    const long limit = (long)(1e6 * strtod(argv[5], NULL));
    signal(SIGPROF, give_up);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {limit / 1000000, limit % 1000000}}, NULL);
    const double start = omp_get_wtime();
    const int found = score(argv[1], a, b, argv[4]);
    const double seconds = omp_get_wtime() - start;
    signal(SIGPROF, SIG_IGN);
    if (found == SATURATED)
        puts("saturated inf");
    else
        printf("%d %.9f\n", found, seconds);
    return 0;
}
