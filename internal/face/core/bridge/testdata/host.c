// Runs a program that was built as a plugin, so that the C library comes before MPI's in the search for a symbol.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    void *plugin = dlopen(argv[1], RTLD_NOW);
    if (!plugin) return fprintf(stderr, "%s\n", dlerror()), 4;
    int status = ((int (*)(int, char **))dlsym(plugin, "main"))(argc - 1, argv + 1);
    dlclose(plugin);
    return system("true") || status; // which runs whatever is still registered for a child
}
