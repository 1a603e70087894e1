/* The tool interface, with no variables, categories, events or sources. Its errors bypass the error handlers. */
#include "api/fixed_result.h"

#include <stdatomic.h>

static atomic_int initialisations;

static int answer(int code)
{
    return initialisations > 0 ? code : MPI_T_ERR_NOT_INITIALIZED;
}

static int none(int *count)
{
    int error = answer(count ? MPI_SUCCESS : MPI_T_ERR_INVALID);
    if (!error) *count = 0;
    return error;
}

int PMPI_T_init_thread(int required, int *provided)
{
    if (!provided) return MPI_T_ERR_INVALID;
    *provided = required;
    initialisations++;
    return MPI_SUCCESS;
}
HWM_ALIAS(T_init_thread);

int PMPI_T_finalize(void)
{
    for (int count = initialisations; count > 0;)
        if (atomic_compare_exchange_weak(&initialisations, &count, count - 1)) return MPI_SUCCESS;
    return MPI_T_ERR_NOT_INITIALIZED;
}
HWM_ALIAS(T_finalize);

/* Sessions can hold nothing, so one handle stands for all of them. */
static char session_marker;
#define EMPTY_SESSION ((MPI_T_pvar_session)&session_marker)

int PMPI_T_pvar_session_create(MPI_T_pvar_session *session)
{
    int error = answer(session ? MPI_SUCCESS : MPI_T_ERR_INVALID);
    if (!error) *session = EMPTY_SESSION;
    return error;
}
HWM_ALIAS(T_pvar_session_create);

int PMPI_T_pvar_session_free(MPI_T_pvar_session *session)
{
    int error = answer(session && *session == EMPTY_SESSION ? MPI_SUCCESS : MPI_T_ERR_INVALID_SESSION);
    if (!error) *session = MPI_T_PVAR_SESSION_NULL;
    return error;
}
HWM_ALIAS(T_pvar_session_free);

static int control(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    if (session != EMPTY_SESSION) return answer(MPI_T_ERR_INVALID_SESSION);
    return answer(handle == MPI_T_PVAR_ALL_HANDLES ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE);
}

int PMPI_T_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return control(session, handle);
}
HWM_ALIAS(T_pvar_start);

int PMPI_T_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return control(session, handle);
}
HWM_ALIAS(T_pvar_stop);

int PMPI_T_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return control(session, handle);
}
HWM_ALIAS(T_pvar_reset);

int PMPI_T_category_changed(int *update_number)
{
    return none(update_number);
}
HWM_ALIAS(T_category_changed);

int PMPI_T_category_get_num(int *num_cat)
{
    return none(num_cat);
}
HWM_ALIAS(T_category_get_num);

int PMPI_T_cvar_get_num(int *num_cvar)
{
    return none(num_cvar);
}
HWM_ALIAS(T_cvar_get_num);

int PMPI_T_event_get_num(int *num_events)
{
    return none(num_events);
}
HWM_ALIAS(T_event_get_num);

int PMPI_T_pvar_get_num(int *num_pvar)
{
    return none(num_pvar);
}
HWM_ALIAS(T_pvar_get_num);

int PMPI_T_source_get_num(int *num_sources)
{
    return none(num_sources);
}
HWM_ALIAS(T_source_get_num);

#define INVALID(what, name) HWM_FIXED_RESULT(name, answer(MPI_T_ERR_INVALID_##what))

INVALID(HANDLE, T_cvar_handle_free);
INVALID(HANDLE, T_cvar_read);
INVALID(HANDLE, T_cvar_write);
INVALID(HANDLE, T_enum_get_info);
INVALID(HANDLE, T_enum_get_item);
INVALID(HANDLE, T_event_callback_get_info);
INVALID(HANDLE, T_event_callback_set_info);
INVALID(HANDLE, T_event_copy);
INVALID(HANDLE, T_event_get_source);
INVALID(HANDLE, T_event_get_timestamp);
INVALID(HANDLE, T_event_handle_free);
INVALID(HANDLE, T_event_handle_get_info);
INVALID(HANDLE, T_event_handle_set_info);
INVALID(HANDLE, T_event_read);
INVALID(HANDLE, T_event_register_callback);
INVALID(HANDLE, T_event_set_dropped_handler);
INVALID(HANDLE, T_pvar_handle_free);
INVALID(HANDLE, T_pvar_read);
INVALID(HANDLE, T_pvar_readreset);
INVALID(HANDLE, T_pvar_write);
INVALID(INDEX, T_category_get_categories);
INVALID(INDEX, T_category_get_cvars);
INVALID(INDEX, T_category_get_events);
INVALID(INDEX, T_category_get_info);
INVALID(INDEX, T_category_get_num_events);
INVALID(INDEX, T_category_get_pvars);
INVALID(INDEX, T_cvar_get_info);
INVALID(INDEX, T_cvar_handle_alloc);
INVALID(INDEX, T_event_get_info);
INVALID(INDEX, T_event_handle_alloc);
INVALID(INDEX, T_pvar_get_info);
INVALID(INDEX, T_pvar_handle_alloc);
INVALID(INDEX, T_source_get_info);
INVALID(INDEX, T_source_get_timestamp);
INVALID(NAME, T_category_get_index);
INVALID(NAME, T_cvar_get_index);
INVALID(NAME, T_event_get_index);
INVALID(NAME, T_pvar_get_index);
