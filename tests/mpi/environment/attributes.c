/* Attributes and info objects. */
#include "check.h"

enum { MAX_EVENTS = 16 };

/* Values are small integers. Callbacks log what they see, and fail for the value in `refused`. */
static intptr_t deleted[MAX_EVENTS], refused;
static int deletions;

static int copy_if_odd(MPI_Comm comm, int key, void *state, void *value, void *copy, int *keep)
{
    (void)comm, (void)key;
    *keep = (int)((intptr_t)value % 2);
    *(void **)copy = (void *)((intptr_t)value + (intptr_t)state);
    return (intptr_t)value == refused ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int log_deletion(void *value)
{
    if ((intptr_t)value == refused) return MPI_ERR_OTHER;
    deleted[deletions++ % MAX_EVENTS] = (intptr_t)value;
    return MPI_SUCCESS;
}

static int comm_deleter(MPI_Comm comm, int key, void *value, void *state)
{
    int size;
    (void)key, (void)state;
    CHECK_ERROR(MPI_Comm_size(comm, &size), MPI_SUCCESS);
    return log_deletion(value);
}

static int type_deleter(MPI_Datatype type, int key, void *value, void *state)
{
    (void)type, (void)key, (void)state;
    return log_deletion(value);
}

static int window_deleter(MPI_Win window, int key, void *value, void *state)
{
    (void)window, (void)key, (void)state;
    return log_deletion(value);
}

/** 0 if there is none. */
static intptr_t value_on(MPI_Comm comm, int key)
{
    void *value;
    int found;
    MPI_Comm_get_attr(comm, key, &value, &found);
    return found ? (intptr_t)value : 0;
}

static void duplicates_get_what_the_callbacks_choose(void)
{
    MPI_Comm_copy_attr_function *copiers[] = {copy_if_odd, copy_if_odd, MPI_COMM_DUP_FN, MPI_COMM_NULL_COPY_FN};
    int keys[4];
    MPI_Comm original, copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &original);
    for (intptr_t i = 0; i < 4; i++) {
        MPI_Comm_create_keyval(copiers[i], MPI_COMM_NULL_DELETE_FN, &keys[i], (void *)100);
        MPI_Comm_set_attr(original, keys[i], (void *)(i + 1));
    }
    MPI_Comm_dup(original, &copy);
    for (int i = 0; i < 4; i++) {
        CHECK_EQUAL(value_on(copy, keys[i]), ((int[]){101, 0, 3, 0})[i]);
        CHECK_EQUAL(value_on(original, keys[i]), i + 1);
        MPI_Comm_free_keyval(&keys[i]);
        CHECK_EQUAL(keys[i], MPI_KEYVAL_INVALID);
    }
    MPI_Comm_free(&copy), MPI_Comm_free(&original);
}

static void each_value_is_deleted_once_even_after_its_key_is_freed(void)
{
    int first, second;
    MPI_Comm comm;
    deletions = 0;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, comm_deleter, &first, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, comm_deleter, &second, NULL);
    MPI_Comm_set_attr(comm, first, (void *)1);
    MPI_Comm_set_attr(comm, first, (void *)2);
    MPI_Comm_delete_attr(comm, first);
    MPI_Comm_set_attr(comm, first, (void *)4);
    MPI_Comm_set_attr(comm, second, (void *)3);
    MPI_Comm_free_keyval(&first), MPI_Comm_free_keyval(&second);
    MPI_Comm_free(&comm);
    CHECK_EQUAL(deletions, 4);
    for (int i = 0; i < 4; i++) CHECK_EQUAL(deleted[i], i + 1);
}

static int key_freeing_deleter(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)state;
    MPI_Comm_free_keyval(&key);
    return log_deletion(value);
}

static void a_callback_may_free_its_own_key_for_each_owner(void)
{
    int key;
    MPI_Comm first, second;
    deletions = 0;
    MPI_Comm_dup(MPI_COMM_SELF, &first);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, key_freeing_deleter, &key, NULL);
    MPI_Comm_set_attr(first, key, (void *)1);
    MPI_Comm_dup(first, &second);
    MPI_Comm_free(&first), MPI_Comm_free(&second);
    CHECK_EQUAL(deletions, 2);
}

static void a_failing_callback_fails_the_call(void)
{
    int key;
    MPI_Comm comm, copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_create_keyval(copy_if_odd, comm_deleter, &key, NULL);
    MPI_Comm_set_attr(comm, key, (void *)(refused = 5));
    CHECK(MPI_Comm_dup(comm, &copy) != MPI_SUCCESS);
    CHECK(MPI_Comm_delete_attr(comm, key) != MPI_SUCCESS);
    CHECK_EQUAL(value_on(comm, key), 5);
    refused = 0;
    MPI_Comm_free(&comm);
    MPI_Comm_free_keyval(&key);
}

static void datatypes_have_attributes(void)
{
    int key, found;
    void *value;
    MPI_Datatype type, copy;
    deletions = 0;
    MPI_Type_contiguous(3, MPI_INT, &type);
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, type_deleter, &key, NULL);
    MPI_Type_set_attr(type, key, (void *)7);
    MPI_Type_dup(type, &copy);
    MPI_Type_get_attr(copy, key, &value, &found);
    CHECK(found && value == (void *)7);
    MPI_Type_delete_attr(copy, key);
    MPI_Type_get_attr(copy, key, &value, &found);
    CHECK(!found);
    MPI_Type_free(&copy), MPI_Type_free(&type), MPI_Type_free_keyval(&key);
    CHECK_EQUAL(deletions, 2);
}

static void *window_value(MPI_Win window, int key)
{
    void *value;
    int found;
    MPI_Win_get_attr(window, key, &value, &found);
    CHECK(found);
    return value;
}

static void windows_describe_themselves_and_have_attributes(void)
{
    int key;
    void *base;
    MPI_Win window;
    deletions = 0;
    MPI_Win_allocate(128, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    CHECK(window_value(window, MPI_WIN_BASE) == base);
    CHECK_EQUAL(*(MPI_Aint *)window_value(window, MPI_WIN_SIZE), 128);
    CHECK_EQUAL(*(int *)window_value(window, MPI_WIN_DISP_UNIT), 8);
    CHECK_EQUAL(*(int *)window_value(window, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_ALLOCATE);
    CHECK_EQUAL(*(int *)window_value(window, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, window_deleter, &key, NULL);
    MPI_Win_set_attr(window, key, (void *)9);
    CHECK(window_value(window, key) == (void *)9);
    MPI_Win_free(&window), MPI_Win_free_keyval(&key);
    CHECK(deletions == 1 && deleted[0] == 9);
}

static void predefined_keys_can_be_read_but_not_set(void)
{
    MPI_Comm comm;
    int type_key;
    CHECK(*(int *)value_on(MPI_COMM_WORLD, MPI_TAG_UB) >= 32767);
    CHECK_EQUAL(*(int *)value_on(MPI_COMM_WORLD, MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQUAL(*(int *)value_on(MPI_COMM_WORLD, MPI_APPNUM), 0);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Comm_set_attr(comm, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &type_key, NULL);
    CHECK_ERROR(MPI_Comm_set_attr(comm, type_key, NULL), MPI_ERR_KEYVAL);
    MPI_Type_free_keyval(&type_key);
    MPI_Comm_free(&comm);
}

#ifdef HALOWAVE_MPI /* other headers may have removed these */
static void the_deprecated_calls_share_keys_with_the_current_ones(void)
{
    int key, found;
    void *value;
    MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, &key, NULL);
    MPI_Attr_put(MPI_COMM_WORLD, key, (void *)6);
    CHECK_EQUAL(value_on(MPI_COMM_WORLD, key), 6);
    MPI_Attr_delete(MPI_COMM_WORLD, key);
    MPI_Attr_get(MPI_COMM_WORLD, key, &value, &found);
    CHECK(!found);
    MPI_Keyval_free(&key);
}
#endif

static void info_keeps_order_and_copies_are_independent(void)
{
    char text[MPI_MAX_INFO_KEY];
    int number, found;
    MPI_Info info, copy;
    MPI_Info_create(&info);
    MPI_Info_set(info, "b", "first"), MPI_Info_set(info, "a", "gone"), MPI_Info_set(info, "c", "last");
    MPI_Info_set(info, "b", "replaced");
    MPI_Info_delete(info, "a");
    MPI_Info_dup(info, &copy);
    MPI_Info_set(info, "b", "not in the copy");
    MPI_Info_free(&info);
    MPI_Info_get_nkeys(copy, &number);
    MPI_Info_get_nthkey(copy, 1, text);
    CHECK(number == 2 && strcmp(text, "c") == 0 && info == MPI_INFO_NULL);
    MPI_Info_get_valuelen(copy, "b", &number, &found);
    MPI_Info_get(copy, "b", number, text, &found);
    CHECK(found && number == 8 && strcmp(text, "replaced") == 0);
    MPI_Info_get(copy, "a", 8, text, &found);
    CHECK(!found);
#if MPI_VERSION >= 4
    number = 4;
    MPI_Info_get_string(copy, "b", &number, text, &found);
    CHECK(found && number == 9 && strcmp(text, "rep") == 0);
#endif
    MPI_Info_free(&copy);
}

#ifdef HALOWAVE_MPI
static MPI_Info made_before_init;

static void the_start_is_described_alike_before_and_after_init(void)
{
    int before, after;
    MPI_Info info;
    MPI_Info_create_env(0, NULL, &info);
    MPI_Info_get_nkeys(made_before_init, &before);
    MPI_Info_get_nkeys(info, &after);
    CHECK(before > 0 && after == before);
    MPI_Info_free(&info), MPI_Info_free(&made_before_init);
}

static void info_refuses_what_it_cannot_hold_and_describes_the_job(void)
{
    char text[MPI_MAX_INFO_VAL + 2] = {0};
    int found;
    MPI_Info info;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Info_create(&info);
    memset(text, 'x', sizeof text - 1);
    CHECK_ERROR(MPI_Info_set(info, "key", text), MPI_ERR_INFO_VALUE);
    CHECK_ERROR(MPI_Info_set(info, text, "value"), MPI_ERR_INFO_KEY);
    CHECK_ERROR(MPI_Info_delete(info, "key"), MPI_ERR_INFO_NOKEY);
    CHECK_ERROR(MPI_Info_get_nthkey(info, 0, text), MPI_ERR_ARG);
    MPI_Info_free(&info);
    CHECK_ERROR(MPI_Info_set(info, "key", "value"), MPI_ERR_INFO);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Info_get(MPI_INFO_ENV, "maxprocs", MPI_MAX_INFO_VAL, text, &found);
    CHECK(found && strtol(text, NULL, 10) == check_size);
    MPI_Info_get(MPI_INFO_ENV, "command", MPI_MAX_INFO_VAL, text, &found);
    CHECK(found && strstr(text, "attributes"));
}
#endif

static const check_case cases[] = {
    CHECK_CASE(duplicates_get_what_the_callbacks_choose),
    CHECK_CASE(each_value_is_deleted_once_even_after_its_key_is_freed),
    CHECK_CASE(a_callback_may_free_its_own_key_for_each_owner),
    CHECK_CASE(a_failing_callback_fails_the_call),
    CHECK_CASE(datatypes_have_attributes),
    CHECK_CASE(windows_describe_themselves_and_have_attributes),
    CHECK_CASE(predefined_keys_can_be_read_but_not_set),
    CHECK_CASE(info_keeps_order_and_copies_are_independent),
#ifdef HALOWAVE_MPI
    CHECK_CASE(the_deprecated_calls_share_keys_with_the_current_ones),
    CHECK_CASE(the_start_is_described_alike_before_and_after_init),
    CHECK_CASE(info_refuses_what_it_cannot_hold_and_describes_the_job),
#endif
};

int main(int argc, char **argv)
{
#ifdef HALOWAVE_MPI
    MPI_Info_create_env(argc, argv, &made_before_init);
#endif
    return CHECK_MAIN(argc, argv, MPI_THREAD_SINGLE, cases);
}
