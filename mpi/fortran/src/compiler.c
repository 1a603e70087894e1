#include "compiler.h"

#include "base.h"

#include <pthread.h>
#include <string.h>

/* From ../modules/hwm_compiler.f90. */
extern int hwm_true;
extern bool hwm_has_logical16, hwm_has_integer16, hwm_has_real2, hwm_has_real16;

static void set_types(void)
{
    const char *const sizes[][2] = {{"mpi_logical_size", "4"},
                                    {"mpi_integer_size", "4"},
                                    {"mpi_real_size", "4"},
                                    {"mpi_double_precision_size", "8"}};
    const struct {
        const char *key;
        bool value;
    } types[] = {
        {"mpi_logical1_supported", true},
        {"mpi_logical2_supported", true},
        {"mpi_logical4_supported", true},
        {"mpi_logical8_supported", true},
        {"mpi_logical16_supported", hwm_has_logical16},
        {"mpi_integer1_supported", true},
        {"mpi_integer2_supported", true},
        {"mpi_integer4_supported", true},
        {"mpi_integer8_supported", true},
        {"mpi_integer16_supported", hwm_has_integer16},
        {"mpi_real2_supported", hwm_has_real2},
        {"mpi_real4_supported", true},
        {"mpi_real8_supported", true},
        {"mpi_real16_supported", hwm_has_real16},
        {"mpi_complex4_supported", hwm_has_real2},
        {"mpi_complex8_supported", true},
        {"mpi_complex16_supported", true},
        {"mpi_complex32_supported", hwm_has_real16},
        {"mpi_double_complex_supported", true},
    };
    MPI_Info info;
    PMPI_Info_create(&info);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) PMPI_Info_set(info, sizes[i][0], sizes[i][1]);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        PMPI_Info_set(info, types[i].key, types[i].value ? "true" : "false");
    PMPI_Abi_set_fortran_info(info);
    PMPI_Info_free(&info);
}

static void describe(void)
{
    MPI_Info known = MPI_INFO_NULL;
    PMPI_Abi_get_fortran_info(&known);
    if (known == MPI_INFO_NULL)
        set_types();
    else
        PMPI_Info_free(&known);
    int true_value, false_value, is_set = false;
    PMPI_Abi_get_fortran_booleans(sizeof(int), &true_value, &false_value, &is_set);
    if (!is_set) PMPI_Abi_set_fortran_booleans(sizeof(int), &hwm_true, &(int){0});
}

void hwm_describe_compiler(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
}

/* halowave's own library can be told at any time. Doing so on loading covers a program that starts MPI from C, and
 * keeps these calls out of its profile. */
__attribute__((constructor)) static void describe_early(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    PMPI_Get_library_version(version, &length);
    if (strncmp(version, "halowave", strlen("halowave")) == 0) hwm_describe_compiler();
}
