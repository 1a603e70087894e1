#include "callbacks.h"

void hwm_MPI_User_function(hwm_procedure *procedure, void *in, void *inout, void *length, void *datatype)
{
    int handle = PMPI_Type_toint(*(MPI_Datatype *)datatype);
    ((void (*)(void *, void *, void *, int *))procedure)(in, inout, length, &handle);
}

#define ERROR_HANDLER(kind)                                                                                    \
    void hwm_MPI_##kind##_errhandler_function(hwm_procedure *procedure, void *object, void *code, void *third, \
                                              void *fourth)                                                    \
    {                                                                                                          \
        (void)third, (void)fourth;                                                                             \
        int handle = PMPI_##kind##_toint(*(MPI_##kind *)object);                                               \
        ((void (*)(int *, int *))procedure)(&handle, code);                                                    \
    }

ERROR_HANDLER(Comm)
ERROR_HANDLER(Win)
ERROR_HANDLER(File)
ERROR_HANDLER(Session)

enum { TRAMPOLINES = 256 };

static struct {
    hwm_procedure *procedure;
    hwm_adapter *adapter;
} targets[TRAMPOLINES];

/* clang-format off */
#define SIXTEEN(EACH, high) \
    EACH(high##0) EACH(high##1) EACH(high##2) EACH(high##3) EACH(high##4) EACH(high##5) EACH(high##6) EACH(high##7) \
    EACH(high##8) EACH(high##9) EACH(high##a) EACH(high##b) EACH(high##c) EACH(high##d) EACH(high##e) EACH(high##f)
#define ALL(EACH) \
    SIXTEEN(EACH, 0x0) SIXTEEN(EACH, 0x1) SIXTEEN(EACH, 0x2) SIXTEEN(EACH, 0x3) SIXTEEN(EACH, 0x4) SIXTEEN(EACH, 0x5) \
    SIXTEEN(EACH, 0x6) SIXTEEN(EACH, 0x7) SIXTEEN(EACH, 0x8) SIXTEEN(EACH, 0x9) SIXTEEN(EACH, 0xa) SIXTEEN(EACH, 0xb) \
    SIXTEEN(EACH, 0xc) SIXTEEN(EACH, 0xd) SIXTEEN(EACH, 0xe) SIXTEEN(EACH, 0xf)
/* clang-format on */

#define DEFINE(index)                                                                    \
    static void trampoline_##index(void *first, void *second, void *third, void *fourth) \
    {                                                                                    \
        targets[index].adapter(targets[index].procedure, first, second, third, fourth);  \
    }
#define LIST(index) (hwm_procedure *)trampoline_##index,

ALL(DEFINE)
static hwm_procedure *const trampolines[TRAMPOLINES] = {ALL(LIST)};

/* An operation may be in use after it is freed, so a procedure keeps its trampoline. */
hwm_procedure *hwm_trampoline(int *error, const char *call, hwm_procedure *procedure, hwm_adapter *adapter)
{
    int i = 0;
    hwm_lock();
    while (i < TRAMPOLINES && targets[i].adapter &&
           (targets[i].procedure != procedure || targets[i].adapter != adapter))
        i++;
    if (i < TRAMPOLINES && !targets[i].adapter) {
        targets[i].procedure = procedure;
        targets[i].adapter = adapter;
    }
    hwm_unlock();
    if (i < TRAMPOLINES) return trampolines[i];
    *error = hwm_error_code(MPI_ERR_OTHER,
                            "%s: at most %d different Fortran procedures can be operations and error "
                            "handlers",
                            call, TRAMPOLINES);
    return NULL;
}

typedef struct grequest_state {
    hwm_procedure *query, *release, *cancel;
    MPI_Aint extra_state, *variable;
} grequest_state;

void *hwm_grequest_state(hwm_procedure *query, hwm_procedure *release, hwm_procedure *cancel, MPI_Aint *extra_state)
{
    grequest_state *state = hwm_allocate(1, sizeof *state);
    *state = (grequest_state){query, release, cancel, *extra_state, extra_state};
    return state;
}

/* The standard passes the extra state by value, so the program's variable may be gone. Other MPIs pass the variable,
 * and a callback that changes it counts on that. `argument` is NULL for a callback that has none. */
static int call_grequest(grequest_state *state, hwm_procedure *procedure, void *argument)
{
    MPI_Aint before = state->extra_state;
    int error = MPI_SUCCESS;
    if (argument)
        ((void (*)(MPI_Aint *, void *, int *))procedure)(&state->extra_state, argument, &error);
    else
        ((void (*)(MPI_Aint *, int *))procedure)(&state->extra_state, &error);
    if (state->extra_state != before) *state->variable = state->extra_state;
    return error;
}

int hwm_MPI_Grequest_query_function(void *extra_state, MPI_Status *status)
{
    grequest_state *state = extra_state;
    return call_grequest(state, state->query, status ? status : &(MPI_Status){0});
}

int hwm_MPI_Grequest_cancel_function(void *extra_state, int complete)
{
    grequest_state *state = extra_state;
    return call_grequest(state, state->cancel, &(int){complete != 0});
}

int hwm_MPI_Grequest_free_function(void *extra_state)
{
    grequest_state *state = extra_state;
    int error = call_grequest(state, state->release, NULL);
    free(state);
    return error;
}

typedef struct datarep_state {
    hwm_procedure *read, *write, *extent;
    MPI_Aint extra_state;
} datarep_state;

void *hwm_datarep_state(hwm_procedure *read, hwm_procedure *write, hwm_procedure *extent, MPI_Aint extra_state)
{
    return hwm_intern(&(datarep_state){read, write, extent, extra_state}, sizeof(datarep_state));
}

/* Only the addresses of these matter. */
HWM_VISIBLE void mpi_conversion_fn_null_(void)
{
}
HWM_ALSO_NAMED(mpi_conversion_fn_null_, mpi_conversion_fn_null_c_);

bool hwm_is_conversion(hwm_procedure *procedure)
{
    return procedure != mpi_conversion_fn_null_ && procedure != mpi_conversion_fn_null_c_;
}

static int convert(hwm_procedure *procedure, void *userbuf, MPI_Datatype datatype, MPI_Count count, void *filebuf,
                   MPI_Offset position, MPI_Aint extra_state)
{
    int handle = PMPI_Type_toint(datatype), error = MPI_SUCCESS;
    ((void (*)(void *, int *, void *, void *, MPI_Offset *, MPI_Aint *, int *))procedure)(
        userbuf, &handle, &count, filebuf, &position, &extra_state, &error);
    return error;
}

#define CONVERSION(name, count_type, direction)                                                                       \
    int name(void *userbuf, MPI_Datatype datatype, count_type count, void *filebuf, MPI_Offset position, void *extra) \
    {                                                                                                                 \
        const datarep_state *state = extra;                                                                           \
        return convert(state->direction, userbuf, datatype, count, filebuf, position, state->extra_state);            \
    }

CONVERSION(hwm_read_conversion_fn, int, read)
CONVERSION(hwm_read_conversion_fn_c, MPI_Count, read)
CONVERSION(hwm_write_conversion_fn, int, write)
CONVERSION(hwm_write_conversion_fn_c, MPI_Count, write)

int hwm_MPI_Datarep_extent_function(MPI_Datatype datatype, MPI_Aint *extent, void *extra_state)
{
    datarep_state state = *(datarep_state *)extra_state;
    int handle = PMPI_Type_toint(datatype), error = MPI_SUCCESS;
    ((void (*)(int *, MPI_Aint *, MPI_Aint *, int *))state.extent)(&handle, extent, &state.extra_state, &error);
    return error;
}
