#include "strings_to_c.h"

#include "sentinels.h"

#include <string.h>

static size_t without_padding(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ') length--;
    return length;
}

/* `to` is zeroed. */
static char *copy_trimmed(char *to, const char *text, size_t length)
{
    for (length = without_padding(text, length); length > 0 && *text == ' '; length--) text++;
    return length ? memcpy(to, text, length) : to;
}

char *hwm_string_without_padding(const char *text, size_t length)
{
    char *copy = hwm_allocate(1, length + 1);
    return length ? memcpy(copy, text, without_padding(text, length)) : copy;
}

char *hwm_string_trimmed(const char *text, size_t length)
{
    return copy_trimmed(hwm_allocate(1, length + 1), text, length);
}

char *hwm_string_room(int length)
{
    return hwm_allocate((MPI_Count)length + 1, 1);
}

void hwm_string_return(char *text, size_t length, char *room)
{
    size_t used = strnlen(room, length);
    for (size_t i = 0; i < length; i++) text[i] = (char)(i < used ? room[i] : ' ');
    free(room);
}

char **hwm_string_list(const char *strings, size_t length, int count, int stride)
{
    char **list = hwm_allocate((MPI_Count)count + 1, sizeof *list + length + 1);
    for (int i = 0; i < count; i++)
        list[i] = copy_trimmed((char *)(list + count + 1) + i * (length + 1), strings + i * length * stride, length);
    return list;
}

static char **arguments(const char *strings, size_t length, int stride)
{
    int count = 0;
    while (without_padding(strings + count * length * stride, length)) count++;
    return hwm_string_list(strings, length, count, stride);
}

char **hwm_argument_list(const char *strings, size_t length)
{
    return strings == &hwm_no_arguments_.argv_null ? MPI_ARGV_NULL : arguments(strings, length, 1);
}

char ***hwm_argument_lists(const char *strings, size_t length, int count)
{
    if (strings == &hwm_no_arguments_.argvs_null) return MPI_ARGVS_NULL;
    char ***lists = hwm_allocate((MPI_Count)count + 1, sizeof *lists);
    for (int i = 0; i < count; i++) lists[i] = arguments(strings + i * length, length, count);
    return lists;
}

void hwm_argument_lists_free(char ***lists)
{
    for (char ***list = lists; list && *list; list++) free(*list);
    free(lists);
}
