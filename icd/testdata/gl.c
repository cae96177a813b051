/* Tests cl_khr_gl_sharing on every device: `gl glx` or `gl egl` prints how many there were.
 * With a further `robust` or `no-error`, it tests only that a second thread can share with such a context. */
#define GL_GLEXT_PROTOTYPES
#include "client.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glx.h>
#include <pthread.h>

cl_int error;
cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

enum { SIDE = 8, RED = 0xff0000ff, GREEN = 0xff00ff00, BLUE = 0xffff0000, WHITE = 0xffffffff };

static cl_context_properties properties[7] = {CL_GL_CONTEXT_KHR, 0, 0, 0, CL_CONTEXT_PLATFORM};
static cl_program program;
static const char *source =
    "kernel void quad(global float2 *v) { int i = get_global_id(0); v[i] = (float2)(i / 2 - 1, i % 2 * 2 - 1); }"
    "kernel void paint(read_only image2d_t from, write_only image2d_t to) {"
    "    int2 at = (int2)(get_global_id(0), 0);"
    "    write_imagef(to, at, read_imagef(from, at).zyxw); }";

void check(const char *file, int line, const char *what, long long got, long long want)
{
    if (got == want) return;
    fprintf(stderr, "%s:%d: %s is %lld, want %lld\n", file, line, what, got, want);
    _exit(1);
}

static int robust, no_error;

static void open_glx(void)
{
    Display *display = XOpenDisplay(NULL);
    WANT(!display, 0);
    int n;
    GLXFBConfig *configs = glXChooseFBConfig(display, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &n);
    WANT(!configs, 0);
    int robust_kind[] = {GLX_CONTEXT_FLAGS_ARB, GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB,
                         GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB, GLX_LOSE_CONTEXT_ON_RESET_ARB, None};
    int no_error_kind[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_OPENGL_NO_ERROR_ARB, True, None};
    PFNGLXCREATECONTEXTATTRIBSARBPROC create = (void *)glXGetProcAddress((const GLubyte *)"glXCreateContextAttribsARB");
    GLXContext gl = robust || no_error ? create(display, *configs, NULL, True, robust ? robust_kind : no_error_kind)
                                       : glXCreateNewContext(display, *configs, GLX_RGBA_TYPE, NULL, True);
    GLXPbuffer surface = glXCreatePbuffer(display, *configs, (int[]){GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None});
    WANT(glXMakeContextCurrent(display, surface, surface, gl), True);
    properties[1] = (intptr_t)gl, properties[2] = CL_GLX_DISPLAY_KHR, properties[3] = (intptr_t)display;
}

static void open_egl(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    WANT(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), 1);
    EGLint robust_kind[] = {EGL_CONTEXT_OPENGL_ROBUST_ACCESS, EGL_TRUE,
                            EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    EGLint no_error_kind[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_NO_ERROR_KHR, EGL_TRUE, EGL_NONE};
    EGLContext gl = eglCreateContext(display, NULL, NULL, robust ? robust_kind : no_error ? no_error_kind : NULL);
    WANT(eglMakeCurrent(display, NULL, NULL, gl), EGL_TRUE);
    properties[1] = (intptr_t)gl, properties[2] = CL_EGL_DISPLAY_KHR, properties[3] = (intptr_t)display;
}

static void open_sharing(void)
{
    context = MADE(clCreateContext(properties, 1, &device, NULL, NULL, &error));
    queue = MADE(clCreateCommandQueue(context, device, 0, &error));
    program = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &error));
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}

static GLint state(GLenum name)
{
    GLint value;
    glGetIntegerv(name, &value);
    return value;
}

/* Acquires or releases amid state that would spoil a careless copy, and must survive. */
static void hand_over(__typeof__(clEnqueueAcquireGLObjects) call, cl_uint n, cl_mem *mems)
{
    static const GLenum stores[] = {GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS};
    GLint texture = state(GL_TEXTURE_BINDING_2D);
    GLuint pixels;
    glCreateBuffers(1, &pixels);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, pixels), glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels);
    for (int i = 0; i < 4; i++) glPixelStorei(stores[i], 3);
    cl_event event;
    cl_command_type type;
    OK(call(queue, n, mems, 0, NULL, &event));
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    WANT(type, call == clEnqueueAcquireGLObjects ? CL_COMMAND_ACQUIRE_GL_OBJECTS : CL_COMMAND_RELEASE_GL_OBJECTS);
    for (int i = 0; i < 4; i++) WANT(state(stores[i]), 3), glPixelStorei(stores[i], 0);
    WANT(state(GL_PIXEL_PACK_BUFFER_BINDING), pixels), WANT(state(GL_PIXEL_UNPACK_BUFFER_BINDING), pixels);
    WANT(state(GL_PACK_ALIGNMENT), 4), WANT(state(GL_TEXTURE_BINDING_2D), texture), WANT(glGetError(), GL_NO_ERROR);
    glDeleteBuffers(1, &pixels);
}

static void launch(const char *name, size_t items, cl_uint n, cl_mem *mems)
{
    cl_kernel kernel = MADE(clCreateKernel(program, name, &error));
    for (cl_uint i = 0; i < n; i++) OK(clSetKernelArg(kernel, i, sizeof *mems, &mems[i]));
    WANT(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), CL_INVALID_OPERATION);
    hand_over(clEnqueueAcquireGLObjects, n, mems);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    hand_over(clEnqueueReleaseGLObjects, n, mems);
    OK(clFinish(queue));
}

static GLuint pixel(int x, int y)
{
    GLuint colour;
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &colour);
    return colour;
}

/* A kernel makes a quad over the left half; another paints half of a texture from the result. */
static void test_drawing(GLenum format)
{
    GLuint frame, screen, vertices, texture, greens[] = {GREEN, GREEN};
    glGenFramebuffers(1, &frame), glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glCreateRenderbuffers(1, &screen), glNamedRenderbufferStorage(screen, format, SIDE, SIDE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, screen);
    glViewport(0, 0, SIDE, SIDE), glClearColor(1, 1, 1, 1), glClear(GL_COLOR_BUFFER_BIT);
    glGenBuffers(1, &vertices), glBindBuffer(GL_ARRAY_BUFFER, vertices), glBufferStorage(GL_ARRAY_BUFFER, 32, NULL, 0);
    cl_mem quad = MADE(clCreateFromGLBuffer(context, CL_MEM_WRITE_ONLY, vertices, &error));
    launch("quad", 4, 1, &quad);
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(2, GL_FLOAT, 0, NULL);
    glColor3f(1, 0, 0), glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    WANT(pixel(1, 5), RED), WANT(pixel(6, 5), WHITE);

    glGenTextures(1, &texture), glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, format, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, greens);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST), glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    cl_mem images[] = {MADE(clCreateFromGLRenderbuffer(context, CL_MEM_READ_ONLY, screen, &error)),
                       MADE(clCreateFromGLTexture(context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, texture, &error))};
    launch("paint", 1, 2, images);
    glEnable(GL_TEXTURE_2D), glEnableClientState(GL_TEXTURE_COORD_ARRAY), glTexCoordPointer(2, GL_FLOAT, 0, NULL);
    glColor3f(1, 1, 1), glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisable(GL_TEXTURE_2D);
    WANT(pixel(0, 5), BLUE), WANT(pixel(3, 5), GREEN);

    hand_over(clEnqueueAcquireGLObjects, 1, images);
    OK(clEnqueueWriteImage(queue, images[0], CL_FALSE, (size_t[]){6, 5, 0}, (size_t[]){1, 1, 1}, 0, 0, greens, 0, NULL, NULL));
    hand_over(clEnqueueReleaseGLObjects, 1, images);
    WANT(pixel(6, 5), GREEN), WANT(pixel(6, 4), WHITE);

    REFUSED(clCreateFromGLBuffer(context, 0, 999, &error), CL_INVALID_GL_OBJECT);
    REFUSED(clCreateFromGLBuffer(context, CL_MEM_USE_HOST_PTR, vertices, &error), CL_INVALID_VALUE);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_3D, 0, texture, &error), CL_INVALID_GL_OBJECT);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_2D, -1, texture, &error), CL_INVALID_MIP_LEVEL);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_CUBE_MAP, 0, texture, &error), CL_INVALID_VALUE);
    cl_context plain = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
    REFUSED(clCreateFromGLBuffer(plain, 0, vertices, &error), CL_INVALID_CONTEXT);
    cl_mem own = MADE(clCreateBuffer(context, 0, 4, NULL, &error));
    WANT(clEnqueueAcquireGLObjects(queue, 1, &own, 0, NULL, NULL), CL_INVALID_GL_OBJECT);
    WANT(clEnqueueReadBuffer(queue, quad, CL_TRUE, 0, 4, greens, 0, NULL, NULL), CL_INVALID_OPERATION);
    WANT(clGetGLTextureInfo(quad, CL_GL_MIPMAP_LEVEL, 4, greens, NULL), CL_INVALID_GL_OBJECT);
    glNamedRenderbufferStorage(screen, format, 2 * SIDE, SIDE);
    WANT(clEnqueueAcquireGLObjects(queue, 1, images, 0, NULL, NULL), CL_INVALID_GL_OBJECT);
    WANT(glGetError(), GL_NO_ERROR);
}

/* Pixels written to one image of each kind of texture come back from GL. */
static void test_target(GLenum target, cl_gl_object_type want, size_t height, size_t depth)
{
    GLenum whole = target == GL_TEXTURE_CUBE_MAP_NEGATIVE_Y ? GL_TEXTURE_CUBE_MAP : target;
    GLuint texture, buffer, name, type;
    GLushort written[27], got[27] = {0};
    for (int i = 0; i < 27; i++) written[i] = 1000 + i;
    glCreateTextures(whole, 1, &texture), glBindTexture(whole, texture);
    if (target == GL_TEXTURE_BUFFER) {
        glCreateBuffers(1, &buffer), glNamedBufferData(buffer, 6, NULL, GL_STATIC_DRAW), glTexBuffer(target, GL_R16UI, buffer);
    } else if (depth > 1) {
        glTexStorage3D(whole, 1, GL_R16UI, 3, height, depth);
    } else if (height > 1) {
        glTexStorage2D(whole, 1, GL_R16UI, 3, height);
    } else {
        glTexStorage1D(whole, 1, GL_R16UI, 3);
    }
    cl_mem image = MADE(clCreateFromGLTexture(context, CL_MEM_READ_WRITE, target, 0, texture, &error));
    OK(clGetGLObjectInfo(image, &type, &name));
    WANT(type, want), WANT(name, texture);
    OK(clGetGLTextureInfo(image, CL_GL_TEXTURE_TARGET, sizeof type, &type, NULL));
    WANT(type, target);
    size_t origin[3] = {0}, region[] = {3, height, depth}, size = 6 * height * depth;
    hand_over(clEnqueueAcquireGLObjects, 1, &image);
    OK(clEnqueueWriteImage(queue, image, CL_FALSE, origin, region, 0, 0, written, 0, NULL, NULL));
    hand_over(clEnqueueReleaseGLObjects, 1, &image);
    hand_over(clEnqueueAcquireGLObjects, 1, &image); /* a wrong read would now spoil the texture */
    hand_over(clEnqueueReleaseGLObjects, 1, &image);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    if (target == GL_TEXTURE_BUFFER) glGetNamedBufferSubData(buffer, 0, size, got);
    else glGetTexImage(target, 0, GL_RED_INTEGER, GL_UNSIGNED_SHORT, got);
    glPixelStorei(GL_PACK_ALIGNMENT, 4);
    WANT(memcmp(got, written, size), 0);
    OK(clReleaseMemObject(image));
}

static void *share_and_swap(void *textures)
{
    open_sharing();
    cl_mem images[2];
    for (int i = 0; i < 2; i++) images[i] = MADE(clCreateFromGLTexture(context, 0, GL_TEXTURE_2D, 0, ((GLuint *)textures)[i], &error));
    REFUSED(clCreateFromGLBuffer(context, 0, 999, &error), CL_INVALID_GL_OBJECT);
    cl_kernel kernel = MADE(clCreateKernel(program, "paint", &error));
    for (int i = 0; i < 2; i++) OK(clSetKernelArg(kernel, i, sizeof *images, &images[i]));
    OK(clEnqueueAcquireGLObjects(queue, 2, images, 0, NULL, NULL));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clEnqueueReleaseGLObjects(queue, 2, images, 0, NULL, NULL));
    WANT(!glXGetCurrentContext() && !eglGetCurrentContext(), 1);
    OK(clReleaseMemObject(images[0])), OK(clReleaseMemObject(images[1])), OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program)), OK(clReleaseCommandQueue(queue)), OK(clReleaseContext(context));
    return NULL;
}

/* All of OpenCL's part happens on a thread that has no GL context. */
static void test_other_thread(void)
{
    GLuint textures[2], colour = RED;
    glGenTextures(2, textures);
    for (int i = 0; i < 2; i++) {
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &colour);
    }
    glFinish();
    pthread_t thread;
    WANT(pthread_create(&thread, NULL, share_and_swap, textures), 0), WANT(pthread_join(thread, NULL), 0);
    glBindTexture(GL_TEXTURE_2D, textures[1]);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, &colour);
    WANT(colour, BLUE);
}

int main(int argc, char **argv)
{
    robust = argc > 2 && !strcmp(argv[2], "robust");
    no_error = argc > 2 && !strcmp(argv[2], "no-error");
    argc > 1 && !strcmp(argv[1], "glx") ? open_glx() : open_egl();
    OK(clGetPlatformIDs(1, &platform, NULL));
    properties[5] = (intptr_t)platform;
    clGetGLContextInfoKHR_fn info = clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR");
    cl_device_id devices[16];
    size_t size;
    OK(info(properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof device, &device, NULL));
    OK(info(properties, CL_DEVICES_FOR_GL_CONTEXT_KHR, sizeof devices, devices, &size));
    for (size_t i = 0; i < size / sizeof device; i++) {
        device = devices[i];
        test_other_thread();
        if (robust || no_error) continue;
        open_sharing();
        cl_device_id current;
        OK(info(properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof current, &current, NULL));
        WANT(current == device, 1);
        test_drawing(GL_RGBA8);
        test_drawing(GL_RGBA);
        test_target(GL_TEXTURE_1D, CL_GL_OBJECT_TEXTURE1D, 1, 1);
        test_target(GL_TEXTURE_BUFFER, CL_GL_OBJECT_TEXTURE_BUFFER, 1, 1);
        test_target(GL_TEXTURE_1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY, 2, 1);
        test_target(GL_TEXTURE_RECTANGLE, CL_GL_OBJECT_TEXTURE2D, 2, 1);
        test_target(GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, CL_GL_OBJECT_TEXTURE2D, 3, 1);
        test_target(GL_TEXTURE_2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY, 2, 3);
        test_target(GL_TEXTURE_3D, CL_GL_OBJECT_TEXTURE3D, 3, 2);
    }
    properties[1] = 1;
    REFUSED(clCreateContext(properties, 1, &device, NULL, NULL, &error), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    printf("%zu devices\n", size / sizeof device);
}
