/* Runs a command with process_vm_readv and process_vm_writev refused, as many containers do. */
#include "deny.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (!deny_cross_memory()) {
        perror("needs seccomp");
        return 77;
    }
    if (argc > 1) execvp(argv[1], argv + 1);
    perror("cannot run the command");
    return 1;
}
