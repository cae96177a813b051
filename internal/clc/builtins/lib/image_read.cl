// Image reads. No coordinate, not even a NaN, makes a read leave the image's memory.
//
// A read loads pixels as they are stored, filters them, and only then scales the channels and puts
// them in RGBA order. A pixel outside the image is loaded as zeros, which that last step turns into
// the border colour of every order.

#include "image.h"

// A pixel's channels in the order of memory, zero-extended.
static uint4 load_unsigned(Image image, Layout layout, bool inside, long row, int x)
{
    uint size = PIXEL_SIZE(layout);
    const global uchar *p = image->data + (row + ((long)x << size));
    uint4 words = 0;
    if (inside) {
        if (size == 2)
            words.x = *(const global uint *)p;
        else if (size == 4)
            words = *(const global FourWords *)p;
        else if (size == 3)
            words.xy = *(const global TwoWords *)p;
        else if (size == 1)
            words.x = *(const global ushort *)p;
        else
            words.x = *p;
    }
    uint x0 = words.x, x1 = words.y;
    if (CHANNEL_SIZE(layout) == 0)
        return (uint4)(x0 & 0xff, x0 >> 8 & 0xff, x0 >> 16 & 0xff, x0 >> 24);
    if (CHANNEL_SIZE(layout) == 1)
        return (uint4)(x0 & 0xffff, x0 >> 16, x1 & 0xffff, x1 >> 16);
    return words;
}

static int4 sign_extend(Layout layout, uint4 channels)
{
    int spare = 32 - (8 << CHANNEL_SIZE(layout));
    return as_int4(channels) << spare >> spare;
}

// The same as floats. Normalised channels keep their integer scale.
static float4 load_float(Image image, Layout layout, bool inside, long row, int x)
{
    uint4 channels = load_unsigned(image, layout, inside, row, x);
    uint type = image->type;
    if (type == CLK_FLOAT)
        return as_float4(channels);
    if (type == CLK_HALF_FLOAT)
        return __from_half(CAST(ushort, 4, channels));
    int4 whole = as_int4(channels);
    if (type <= CLK_SNORM_INT16)
        whole = __ir_maxs(sign_extend(layout, channels), (int4)(type == CLK_SNORM_INT8 ? -CHAR_MAX : -SHRT_MAX));
    return CAST(float, 4, whole);
}

static uint4 in_rgba_order(uint order, uint4 c, uint one)
{
    if (order == CLK_RGBA)
        return c;
    if (order == CLK_BGRA)
        return c.zyxw;
    if (order == CLK_ARGB)
        return c.yzwx;
    if (order == CLK_A)
        return (uint4)(0, 0, 0, c.x);
    if (order == CLK_INTENSITY)
        return c.xxxx;
    if (order == CLK_LUMINANCE)
        return (uint4)(c.xxx, one);
    return (uint4)(c.x, order == CLK_RG ? c.y : 0, 0, one);
}

// Each reciprocal takes its type's greatest value to exactly 1.
static float4 finish_float(Image image, float4 channels)
{
    uint type = image->type;
    if (type <= CLK_UNORM_INT16) {
        float unsigned_unit = type == CLK_UNORM_INT8 ? 1.0f / UCHAR_MAX : 1.0f / USHRT_MAX;
        float signed_unit = type == CLK_SNORM_INT8 ? 1.0f / CHAR_MAX : 1.0f / SHRT_MAX;
        channels *= type <= CLK_SNORM_INT16 ? signed_unit : unsigned_unit;
    }
    return as_float4(in_rgba_order(image->order, as_uint4(channels), as_uint(1.0f)));
}

// One pixel, for each of the three read functions.

static float4 pixel_f(Image image, bool inside, long row, int x)
{
    return finish_float(image, load_float(image, layout_of(image), inside, row, x));
}

static uint4 pixel_ui(Image image, bool inside, long row, int x)
{
    return in_rgba_order(image->order, load_unsigned(image, layout_of(image), inside, row, x), 1);
}

static int4 pixel_i(Image image, bool inside, long row, int x)
{
    return sign_extend(layout_of(image), pixel_ui(image, inside, row, x));
}

// M(suffix, Colour, ...) for each read function.
#define FOR_COLOURS(M, ...) M(f, float4, __VA_ARGS__) M(i, int4, __VA_ARGS__) M(ui, uint4, __VA_ARGS__)

#define UNSAMPLED(Shape, Coordinate, inside, row, x, suffix, Colour, access) \
    Colour read_image##suffix(access Shape handle, Coordinate at)            \
    {                                                                        \
        Image image = IMAGE(handle);                                         \
        return pixel_##suffix(image, inside, row, x);                        \
    }
#define UNSAMPLED_SHAPES(suffix, Colour, access) FOR_SHAPES(UNSAMPLED, suffix, Colour, access)

FOR_COLOURS(UNSAMPLED_SHAPES, read_only)
FOR_COLOURS(UNSAMPLED_SHAPES, read_write)

// Addressing. CLK_ADDRESS_NONE clamps to the edge.

#define ADDRESSING(sampler) ((sampler) & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_MIRRORED_REPEAT))
#define BORDERED(sampler) (ADDRESSING(sampler) == CLK_ADDRESS_CLAMP)
#define LINEAR(sampler) (((sampler) & CLK_FILTER_LINEAR) != 0)

// What a coordinate selects along one axis: two pixels, and the weight of the second. The nearest
// pixel is the first. Only a bordered sampler gives a pixel outside the image.
typedef int3 Span;
#define FIRST(span) ((span).x)
#define SECOND(span) ((span).y)
#define WEIGHT(span) as_float((span).z)

#define PRESENT(sampler, i, size) (!BORDERED(sampler) | WITHIN(i, size))

// Integer coordinates are never normalised or filtered.
HELPER Span span_of(uint sampler, int at, int size)
{
    return (Span)(BORDERED(sampler) ? at : __ir_mins(__ir_maxs(at, 0), size - 1), 0, 0);
}

HELPER Span span_of(uint sampler, float at, int size)
{
    uint mode = ADDRESSING(sampler);
    float extent = size;
    if (mode == CLK_ADDRESS_REPEAT)
        at -= __ir_floor(at);
    else if (mode == CLK_ADDRESS_MIRRORED_REPEAT)
        at = __ir_fabs(at - 2 * __ir_rint(0.5f * at));
    if (sampler & CLK_NORMALIZED_COORDS_TRUE)
        at *= extent;
    if (LINEAR(sampler))
        at -= 0.5f;

    // Clamping before the cast also tames infinities and NaN.
    bool overhangs = (mode == CLK_ADDRESS_CLAMP) | (mode == CLK_ADDRESS_REPEAT);
    at = __ir_fmin(__ir_fmax(at, overhangs ? -1.0f : 0.0f), overhangs ? extent : extent - 1);
    float whole = __ir_floor(at);
    int first = (int)whole, second = first + 1;
    if (mode == CLK_ADDRESS_REPEAT) {
        first = first < 0 ? size - 1 : first;
        first = first == size ? 0 : first;
        second = second >= size ? 0 : second;
    } else if (!overhangs) {
        second = __ir_mins(second, size - 1);
    }
    return (Span)(first, second, as_int(at - whole));
}

HELPER long layer_of(Image image, int at) { return SLICE(image, __ir_mins(__ir_maxs(at, 0), image->array_size - 1)); }

HELPER long layer_of(Image image, float at)
{
    return SLICE(image, (int)__ir_rint(__ir_fmin(__ir_fmax(at, 0.0f), (float)(image->array_size - 1))));
}

// Filtering, one axis at a time. base is the offset of the line or plane.

static float4 blend(float4 first, float4 second, float weight)
{
    return __ir_mad(second, (float4)weight, first * (1 - weight));
}

static float4 filter_line(Image image, Layout layout, uint sampler, bool inside, long base, Span x)
{
    int width = image->width;
    float4 first = load_float(image, layout, inside & PRESENT(sampler, FIRST(x), width), base, FIRST(x));
    if (!LINEAR(sampler))
        return first;
    float4 second = load_float(image, layout, inside & PRESENT(sampler, SECOND(x), width), base, SECOND(x));
    return blend(first, second, WEIGHT(x));
}

static float4 filter_plane(Image image, Layout layout, uint sampler, bool inside, long base, Span x, Span y)
{
    int height = image->height;
    bool has_first = inside & PRESENT(sampler, FIRST(y), height);
    float4 first = filter_line(image, layout, sampler, has_first, base + ROW(image, FIRST(y)), x);
    if (!LINEAR(sampler))
        return first;
    bool has_second = inside & PRESENT(sampler, SECOND(y), height);
    float4 second = filter_line(image, layout, sampler, has_second, base + ROW(image, SECOND(y)), x);
    return blend(first, second, WEIGHT(y));
}

static float4 filter_volume(Image image, Layout layout, uint sampler, bool inside, long base, Span x, Span y, Span z)
{
    int depth = image->depth;
    bool has_first = inside & PRESENT(sampler, FIRST(z), depth);
    float4 first = filter_plane(image, layout, sampler, has_first, base + SLICE(image, FIRST(z)), x, y);
    if (!LINEAR(sampler))
        return first;
    bool has_second = inside & PRESENT(sampler, SECOND(z), depth);
    float4 second = filter_plane(image, layout, sampler, has_second, base + SLICE(image, SECOND(z)), x, y);
    return blend(first, second, WEIGHT(z));
}

// Sampled reads. A figure (line, plane or volume) says which axes an image has.

#define SPANS_line(u, v, w) Span x = span_of(bits, u, image->width)
#define SPANS_plane(u, v, w) SPANS_line(u, v, w), y = span_of(bits, v, image->height)
#define SPANS_volume(u, v, w) SPANS_plane(u, v, w), z = span_of(bits, w, image->depth)

#define AXES_line x
#define AXES_plane x, y
#define AXES_volume x, y, z

#define HAS_NEAREST_line PRESENT(bits, FIRST(x), image->width)
#define HAS_NEAREST_plane (HAS_NEAREST_line & PRESENT(bits, FIRST(y), image->height))
#define HAS_NEAREST_volume (HAS_NEAREST_plane & PRESENT(bits, FIRST(z), image->depth))

#define NEAREST_ROW_line 0
#define NEAREST_ROW_plane ROW(image, FIRST(y))
#define NEAREST_ROW_volume (SLICE(image, FIRST(z)) + NEAREST_ROW_plane)

#define NEAREST(suffix, Colour, Coordinate, Shape, figure, u, base)                                   \
    Colour read_image##suffix(read_only Shape handle, sampler_t sampler, Coordinate at)               \
    {                                                                                                 \
        Image image = IMAGE(handle);                                                                  \
        uint bits = __ir_samplerbits(sampler) & ~CLK_FILTER_LINEAR;                                   \
        SPANS_##figure(u, at.y, at.z);                                                                \
        return pixel_##suffix(image, HAS_NEAREST_##figure, base + NEAREST_ROW_##figure, FIRST(x));    \
    }

// Only read_imagef with a floating-point coordinate can filter.
#define SAMPLED(N, Shape, figure, u, base)                                                            \
    FOR_COLOURS(NEAREST, int##N, Shape, figure, u, base)                                              \
    NEAREST(i, int4, float##N, Shape, figure, u, base)                                                \
    NEAREST(ui, uint4, float##N, Shape, figure, u, base)                                              \
    float4 read_imagef(read_only Shape handle, sampler_t sampler, float##N at)                        \
    {                                                                                                 \
        Image image = IMAGE(handle);                                                                  \
        uint bits = __ir_samplerbits(sampler);                                                        \
        SPANS_##figure(u, at.y, at.z);                                                                \
        return finish_float(image, filter_##figure(image, layout_of(image), bits, true, base, AXES_##figure)); \
    }

SAMPLED(, image1d_t, line, at, 0)
SAMPLED(2, image1d_array_t, line, at.x, layer_of(image, at.y))
SAMPLED(2, image2d_t, plane, at.x, 0)
SAMPLED(4, image2d_array_t, plane, at.x, layer_of(image, at.z))
SAMPLED(4, image3d_t, volume, at.x, 0)
