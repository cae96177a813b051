/* Include directories with odd names, headers reached by two paths, and -Werror with pragmas and attributes
   meant for other compilers. */
#include "client.h"
#include <sys/stat.h>

static void write_file(const char *folder, const char *name, const char *text)
{
    char path[100];
    mkdir(folder, 0700);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    fputs(text, file);
    OK(fclose(file));
}

/* Builds a program whose head must make N seven. */
static cl_int build_with(const char *options, const char *head)
{
    const char *source[] = {head, "\nkernel void run(global int *out) { _Static_assert(N == 7, \"\"); *out = N; }\n"};
    cl_program program = MADE(clCreateProgramWithSource(context, 2, source, NULL, &error));
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    OK(clReleaseProgram(program));
    return status;
}

CASE(include_paths)
{
    char root[] = "/tmp/include-paths-XXXXXX", command[60];
    WANT(mkdtemp(root) != NULL, 1);
    OK(chdir(root));
    open_device();
    write_file("a b", "n.h", "#define N 7\n");
    write_file("x-g", "n.h", "#define N 7\n");
    write_file("o'clock", "n.h", "#define N 7\n");
    write_file("wrapper", "n.h", "#include_next \"n.h\"\n");
    write_file("real", "once.h", "#pragma once\nenum { N = 7 };\n");
    OK(symlink("real", "link"));

    OK(build_with("-I \"a b\"", "#include \"n.h\""));
    OK(build_with("-Ix-g", "#include <n.h>"));
    OK(build_with("-I \"o'clock\"", "#include \"n.h\""));
    OK(build_with("-I o'clock", "#include \"n.h\""));
    OK(build_with("-I wrapper -I x-g", "#include \"n.h\""));
    OK(build_with("-I .", "#include \"real/once.h\"\n#include \"link/once.h\""));

    snprintf(command, sizeof command, "rm -r %s", root);
    OK(system(command));
}

CASE(warnings_as_errors)
{
    open_device();
    OK(build_with("-Werror -DN=7", "#pragma ivdep"));
    OK(build_with("-Werror -DN=7", "#pragma region sums\n#pragma endregion"));
    OK(build_with("-Werror -DN=7", "__attribute__((intel_reqd_sub_group_size(8)))"));
    OK(build_with("-Werror -DN=7", "__attribute__((amdgpu_flat_work_group_size(1, 64)))"));
    OK(build_with("-Werror -DN=7", "#pragma GCC diagnostic ignored \"-Wunknown-attributes\"\n__attribute__((odd))"));
    WANT(build_with("-Werror -DN=7", "__attribute__((odd))"), CL_BUILD_PROGRAM_FAILURE);
}
