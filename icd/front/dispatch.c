/* The library that the ICD loader loads. It owns the dispatch table, whose
 * entries prepare the calling thread and pass their arguments to the Go driver. */
#include <string.h>

#include "driver.h"
#include "float_mode.h"

#define PUBLIC __attribute__((visibility("default")))

static void *no_object(cl_int *errcode_ret, cl_int failure)
{
    if (errcode_ret) *errcode_ret = failure;
    return NULL;
}

/* An entry point that the driver leaves out belongs to an optional feature or an
 * extension, for which the specification prescribes CL_INVALID_OPERATION. */
#define ENTRY(result, name, parameters, arguments, fail)                                         \
    static result enter_##name parameters                                                        \
    {                                                                                            \
        DEFAULT_FLOAT_MODE;                                                                      \
        bool attached = thread_attached || attach_thread();                                      \
        if (attached && driver.cl##name) return driver.cl##name arguments;                       \
        __attribute__((unused)) cl_int failure = attached ? CL_INVALID_OPERATION : CL_OUT_OF_RESOURCES; \
        fail;                                                                                    \
    }
#include "entries.h"
#undef ENTRY

static void *find_extension_function(const char *name);
static void *find_platform_function(cl_platform_id platform, const char *name);

static cl_icd_dispatch dispatch = {
#define ENTRY(result, name, ...) .cl##name = enter_##name,
#include "entries.h"
#undef ENTRY
};

__attribute__((constructor)) static void set_up_handles(void)
{
    dispatch.clGetExtensionFunctionAddress = find_extension_function;
    dispatch.clGetExtensionFunctionAddressForPlatform = find_platform_function;
    roots.platform.dispatch = &dispatch;
    for (int i = 0; i < MAX_ROOT_DEVICES; i++) roots.devices[i].dispatch = &dispatch;
}

/* Without its driver, the library offers no platform rather than a broken one. */
PUBLIC cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    cl_int status = enter_GetPlatformIDs(num_entries, platforms, num_platforms);
    if (status != CL_OUT_OF_RESOURCES) return status;
    if (num_platforms) *num_platforms = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

PUBLIC cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *size_ret)
{
    return enter_GetPlatformInfo(platform, name, size, value, size_ret);
}

PUBLIC void *clGetExtensionFunctionAddress(const char *name) { return find_extension_function(name); }

static void *find_extension_function(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", clIcdGetPlatformIDsKHR},
        {"clGetPlatformInfo", enter_GetPlatformInfo}, /* ocl-icd asks for this one here */
        {"clGetGLContextInfoKHR", enter_GetGLContextInfoKHR},
        {"clCreateFromGLBuffer", enter_CreateFromGLBuffer},
        {"clCreateFromGLTexture", enter_CreateFromGLTexture},
        {"clCreateFromGLTexture2D", enter_CreateFromGLTexture2D},
        {"clCreateFromGLTexture3D", enter_CreateFromGLTexture3D},
        {"clCreateFromGLRenderbuffer", enter_CreateFromGLRenderbuffer},
        {"clGetGLObjectInfo", enter_GetGLObjectInfo},
        {"clGetGLTextureInfo", enter_GetGLTextureInfo},
        {"clEnqueueAcquireGLObjects", enter_EnqueueAcquireGLObjects},
        {"clEnqueueReleaseGLObjects", enter_EnqueueReleaseGLObjects},
        {"clGetKernelSubGroupInfoKHR", enter_GetKernelSubGroupInfo},
    };
    for (size_t i = 0; name && i < sizeof functions / sizeof *functions; i++)
        if (!strcmp(name, functions[i].name)) return functions[i].function;
    return NULL;
}

static void *find_platform_function(cl_platform_id platform, const char *name)
{
    return (void *)platform == &roots.platform ? find_extension_function(name) : NULL;
}
