/* Loaded with LD_PRELOAD, this makes the system misbehave at exact moments. The environment says how. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* With SIGNAL, sends that signal when the first file has been written, and gives it time to act. */
int fsync(int file) {
    static int sent;
    if (getenv("SIGNAL") && !sent++) {
        kill(getpid(), atoi(getenv("SIGNAL")));
        usleep(200000);
    }
    return ((int (*)(int))dlsym(RTLD_NEXT, "fsync"))(file);
}

/* With SHOW_MODES, prints the mode that a file had before it is changed. */
int fchmod(int file, mode_t mode) {
    struct stat before;
    if (getenv("SHOW_MODES") && fstat(file, &before) == 0)
        fprintf(stderr, "mode before: %o\n", before.st_mode & 0777);
    return ((int (*)(int, mode_t))dlsym(RTLD_NEXT, "fchmod"))(file, mode);
}

/* With NO_FLOCK, answers as Lustre does when it is mounted without locks. */
int flock(int file, int operation) {
    if (getenv("NO_FLOCK")) {
        errno = ENOSYS;
        return -1;
    }
    return ((int (*)(int, int))dlsym(RTLD_NEXT, "flock"))(file, operation);
}
