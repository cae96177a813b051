// What the image functions share: the descriptor, and the layout of a pixel.
//
// The CPU device compiles a kernel for its images' formats and its samplers' bits, so branches on
// those cost nothing there. Offsets are 64-bit; a back end narrows them when the image is small.

#include "gentype.h"

// ir.ImageDescriptor.
struct descriptor {
    global uchar *data;
    ulong row_pitch, slice_pitch;
    int width, height, depth, array_size;
    uint order, type;
};

typedef const global struct descriptor *Image;

#define IMAGE(image) ((Image)__ir_imagedata(image))

// log2 of the bytes in a channel, from a table of two bits for each type.
#define TYPE_ENTRY(type, log_bytes) ((uint)(log_bytes) << 2 * ((type) - CLK_SNORM_INT8))
#define LOG_CHANNEL_BYTES(image)                                                                  \
    ((TYPE_ENTRY(CLK_SNORM_INT16, 1) | TYPE_ENTRY(CLK_UNORM_INT16, 1) | TYPE_ENTRY(CLK_HALF_FLOAT, 1) | \
      TYPE_ENTRY(CLK_SIGNED_INT16, 1) | TYPE_ENTRY(CLK_UNSIGNED_INT16, 1) |                       \
      TYPE_ENTRY(CLK_SIGNED_INT32, 2) | TYPE_ENTRY(CLK_UNSIGNED_INT32, 2) | TYPE_ENTRY(CLK_FLOAT, 2)) \
         >> 2 * ((image)->type - CLK_SNORM_INT8) & 3)

// log2 of the channels in a pixel, likewise.
#define ORDER_ENTRY(order, log_count) ((uint)(log_count) << 2 * ((order) - CLK_R))
#define LOG_CHANNELS(image)                                                                       \
    ((ORDER_ENTRY(CLK_RG, 1) | ORDER_ENTRY(CLK_RGBA, 2) | ORDER_ENTRY(CLK_BGRA, 2) | ORDER_ENTRY(CLK_ARGB, 2)) \
         >> 2 * ((image)->order - CLK_R) & 3)

// The sizes of a channel and of a pixel, each as log2 of its bytes.
typedef uint2 Layout;
#define CHANNEL_SIZE(layout) ((layout).x)
#define PIXEL_SIZE(layout) ((layout).y)

static Layout layout_of(Image image)
{
    uint channel = LOG_CHANNEL_BYTES(image);
    return (Layout)(channel, channel + LOG_CHANNELS(image));
}

// The program's own memory may back an image, so a pixel is only as aligned as a word.
typedef uint2 __attribute__((aligned(4))) TwoWords;
typedef uint4 __attribute__((aligned(4))) FourWords;

// Unlike &&, this loads both sizes without a branch; unlike &, it stays a truth value.
static bool both(bool a, bool b) { return a && b; }

#define WITHIN(i, size) ((uint)(i) < (uint)(size))
#define ROW(image, y) ((long)(y) * (image)->row_pitch)
#define SLICE(image, z) ((long)(z) * (image)->slice_pitch)

// These say which coordinates index an image with no sampler to bring them inside, so that a stray one
// is reported. The numbers are those of ir.Axis.
#define READS 0
#define WRITES 4
#define USE(coordinate, axis, way) __ir_usecoordinate(handle, coordinate, axis + way)
#define USE_image1d_t(way) USE(at, 0, way)
#define USE_image1d_buffer_t(way) USE(at, 0, way)
#define USE_image1d_array_t(way) USE(at.x, 0, way), USE(at.y, 3, way)
#define USE_image2d_t(way) USE(at.x, 0, way), USE(at.y, 1, way)
#define USE_image2d_array_t(way) USE_image2d_t(way), USE(at.z, 3, way)
#define USE_image3d_t(way) USE_image2d_t(way), USE(at.z, 2, way)

// M(shape, Coordinate, inside, offset, x, ...) for each shape of image. For an integer coordinate
// named at, inside says whether it is in the image, offset where its row begins, and x its column.
#define FOR_SHAPES(M, ...)                                                                              \
    M(image1d_t, int, WITHIN(at, image->width), 0, at, __VA_ARGS__)                                     \
    M(image1d_buffer_t, int, WITHIN(at, image->width), 0, at, __VA_ARGS__)                              \
    M(image1d_array_t, int2, both(WITHIN(at.x, image->width), WITHIN(at.y, image->array_size)),         \
      SLICE(image, at.y), at.x, __VA_ARGS__)                                                            \
    M(image2d_t, int2, IN_PLANE(image, at), ROW(image, at.y), at.x, __VA_ARGS__)                        \
    M(image2d_array_t, int4, both(IN_PLANE(image, at), WITHIN(at.z, image->array_size)),                \
      SLICE(image, at.z) + ROW(image, at.y), at.x, __VA_ARGS__)                                         \
    M(image3d_t, int4, both(IN_PLANE(image, at), WITHIN(at.z, image->depth)),                           \
      SLICE(image, at.z) + ROW(image, at.y), at.x, __VA_ARGS__)
#define IN_PLANE(image, at) both(WITHIN(at.x, image->width), WITHIN(at.y, image->height))
