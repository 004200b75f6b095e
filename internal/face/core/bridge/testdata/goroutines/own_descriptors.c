// A rank may close its standard descriptors, put files in their place, and open them by name.
// pes: 4
// expect: ok
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

static off_t size_of(FILE *file) {
    struct stat facts;
    CHECK(fstat(fileno(file), &facts) == 0);
    return facts.st_size;
}

// A name that is put together does not make the ranks processes.
static FILE *open_standard(const char *volatile which, const char *mode) {
    char path[32];
    snprintf(path, sizeof path, "/dev/std%s", which);
    return fopen(path, mode);
}

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(ftruncate(STDOUT_FILENO, 0) != 0 && !isatty(STDOUT_FILENO));
    if (rank == 1) CHECK(fclose(stdout) == 0 && puts("closed") == EOF && write(STDOUT_FILENO, "closed\n", 7) < 0);
    if (rank == 2) {
        CHECK(close(STDOUT_FILENO) == 0);
        FILE *log = tmpfile();
        CHECK(puts("logged") >= 0 && fputs("too", log) >= 0 && fflush(NULL) == 0 && size_of(log) == 10);
    }
    if (rank == 3) {
        CHECK(getc(open_standard("in", "r")) == EOF && close(STDIN_FILENO) == 0);
        CHECK(open("/dev/zero", O_RDONLY) >= 0 && getchar() == 0);
    }
    meet();
    if (rank == 0) {
        FILE *output = open_standard("out", "w");
        CHECK(fputs("o", stdout) >= 0 && fflush(stdout) == 0 && fputs("k", output) >= 0 && fclose(output) == 0 && puts("") >= 0);
    }
    return MPI_Finalize();
}
