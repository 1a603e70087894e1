/* Error handlers, classes and strings, and where the errors of unsupported calls go. */
#include "check.h"

static int calls, last_code;
static MPI_Comm last_comm;

static void record_code(int code)
{
    calls++;
    last_code = code;
}

static void comm_handler(MPI_Comm *comm, int *code, ...)
{
    last_comm = *comm;
    record_code(*code);
}

static void window_handler(MPI_Win *window, int *code, ...)
{
    (void)window;
    record_code(*code);
}

static MPI_Comm handled_comm(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(comm_handler, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL);
    calls = 0;
    return comm;
}

static void a_handler_is_inherited_and_outlives_its_handle(void)
{
    MPI_Comm parent = handled_comm(), child;
    MPI_Errhandler handler;
    MPI_Comm_dup(parent, &child);
    MPI_Comm_get_errhandler(parent, &handler);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&parent);
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, check_size, 0, child), MPI_ERR_RANK);
    CHECK(calls == 1 && last_comm == child && check_class(last_code) == MPI_ERR_RANK);
    CHECK_ERROR(MPI_Comm_call_errhandler(child, MPI_ERR_OTHER), MPI_SUCCESS);
    CHECK(calls == 2 && last_code == MPI_ERR_OTHER);
    MPI_Comm_free(&child);
}

static void a_window_has_its_own_handler(void)
{
    MPI_Comm comm = handled_comm();
    MPI_Errhandler handler;
    MPI_Win window;
    void *base;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, comm, &base, &window);
    MPI_Win_create_errhandler(window_handler, &handler);
    MPI_Win_set_errhandler(window, handler);
    last_comm = MPI_COMM_NULL;
    CHECK_ERROR(MPI_Win_set_attr(window, MPI_KEYVAL_INVALID, NULL), MPI_ERR_KEYVAL);
    MPI_Win_call_errhandler(window, MPI_ERR_OTHER);
    CHECK(calls == 2 && last_code == MPI_ERR_OTHER && last_comm == MPI_COMM_NULL);
#ifdef HALOWAVE_MPI
    CHECK_ERROR(MPI_Comm_set_errhandler(comm, handler), MPI_ERR_ERRHANDLER);
#endif
    MPI_Errhandler_free(&handler);
    MPI_Win_free(&window), MPI_Comm_free(&comm);
}

static int last_used_code(void)
{
    int *code, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &code, &found);
    return *code;
}

static void programs_add_classes_codes_and_strings(void)
{
    char text[MPI_MAX_ERROR_STRING];
    int class, code, length;
    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    MPI_Add_error_string(code, "the mesh is tangled");
    MPI_Error_string(code, text, &length);
    CHECK(strcmp(text, "the mesh is tangled") == 0 && length == 19);
    CHECK(code != class && check_class(code) == class && last_used_code() >= class);
#ifdef HALOWAVE_MPI
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Remove_error_class(class), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Add_error_string(MPI_ERR_TAG, "taken"), MPI_ERR_ARG);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Remove_error_string(code), MPI_Remove_error_code(code), MPI_Remove_error_class(class);
    CHECK_EQUAL(last_used_code(), MPI_ERR_LASTCODE);
#endif
}

#ifdef HALOWAVE_MPI
static void strings_name_the_class_and_the_latest_mistake(void)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI; code++) {
        MPI_Error_string(code, text, &length);
        CHECK(strncmp(text, "MPI_", 4) == 0 && length == (int)strlen(text) && check_class(code) == code);
    }
    MPI_Comm comm = handled_comm();
    MPI_Error_string(MPI_Send(NULL, 0, MPI_INT, 0, -77, comm), text, &length);
    CHECK(strstr(text, "MPI_ERR_TAG") && strstr(text, "MPI_Send: tag = -77"));
    MPI_Comm_free(&comm);
}

/* MPI_COMM_WORLD and MPI_COMM_SELF stay fatal, so an error that reached them would end the test. */
static void unsupported_calls_go_to_the_handler_of_their_object(void)
{
    MPI_Comm comm = handled_comm(), child;
    CHECK_ERROR(MPI_Comm_spawn("x", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, comm, &child, MPI_ERRCODES_IGNORE),
                MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK(calls == 1 && child == MPI_COMM_NULL);

    MPI_Comm_free(&comm);
}
#endif

static const check_case cases[] = {
    CHECK_CASE(a_handler_is_inherited_and_outlives_its_handle),
    CHECK_CASE(a_window_has_its_own_handler),
    CHECK_CASE(programs_add_classes_codes_and_strings),
#ifdef HALOWAVE_MPI
    CHECK_CASE(strings_name_the_class_and_the_latest_mistake),
    CHECK_CASE(unsupported_calls_go_to_the_handler_of_their_object),
#endif
};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
