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
        USE_##Shape(READS);                                                  \
        return pixel_##suffix(image, inside, row, x);                        \
    }
#define UNSAMPLED_SHAPES(suffix, Colour, access) FOR_SHAPES(UNSAMPLED, suffix, Colour, access)

FOR_COLOURS(UNSAMPLED_SHAPES, read_only)
FOR_COLOURS(UNSAMPLED_SHAPES, read_write)

// Addressing. CLK_ADDRESS_NONE clamps to the edge.

#define ADDRESSING(sampler) ((sampler) & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_MIRRORED_REPEAT))
#define BORDERED(sampler) (ADDRESSING(sampler) == CLK_ADDRESS_CLAMP)
#define LINEAR(sampler) (((sampler) & CLK_FILTER_LINEAR) != 0)

// What a coordinate selects along one axis: two pixels, the weight of the second, and the size of
// the axis. The nearest pixel is the first. Only a bordered sampler gives one outside the image.
typedef int4 Span;
#define WEIGHT(span) as_float((span).z)
#define ABSENT_AXIS ((Span)(0, 0, 0, 1))

// Integer coordinates are never normalised or filtered.
HELPER Span span_of(uint sampler, int at, int size)
{
    return (Span)(BORDERED(sampler) ? at : __ir_mins(__ir_maxs(at, 0), size - 1), 0, 0, size);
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
    return (Span)(first, second, as_int(at - whole), size);
}

HELPER long layer_of(Image image, int at) { return SLICE(image, __ir_mins(__ir_maxs(at, 0), image->array_size - 1)); }

HELPER long layer_of(Image image, float at)
{
    return SLICE(image, (int)__ir_rint(__ir_fmin(__ir_fmax(at, 0.0f), (float)(image->array_size - 1))));
}

// A tap is a corner of the box that the spans x, y and z enclose, with a bit for each axis.
#define TAP_X(tap) ((tap) & 1 ? x.y : x.x)
#define TAP_Y(tap) ((tap) & 2 ? y.y : y.x)
#define TAP_Z(tap) ((tap) & 4 ? z.y : z.x)
#define TAP_ROW(tap) (base + SLICE(image, TAP_Z(tap)) + ROW(image, TAP_Y(tap)))
#define TAP_INSIDE(tap) \
    (!BORDERED(sampler) || both(both(WITHIN(TAP_X(tap), x.w), WITHIN(TAP_Y(tap), y.w)), WITHIN(TAP_Z(tap), z.w)))
#define SHARE(span, second) ((second) ? WEIGHT(span) : 1 - WEIGHT(span))

// The taps are a loop so that the code for every format is copied once, and unrolled only when one
// format is left.
static float4 filter(Image image, uint sampler, long base, Span x, Span y, Span z, int axes)
{
    Layout layout = layout_of(image);
    int taps = LINEAR(sampler) ? 1 << axes : 1;
    float4 sum = 0;
#pragma unroll
    for (int tap = 0; tap < taps; tap++) {
        float4 pixel = load_float(image, layout, TAP_INSIDE(tap), TAP_ROW(tap), TAP_X(tap));
        float weight = SHARE(x, tap & 1) * SHARE(y, tap & 2) * SHARE(z, tap & 4);
        float4 weighted = tap == 0 ? pixel * weight : __ir_mad(pixel, (float4)weight, sum);
        sum = LINEAR(sampler) ? weighted : pixel;
    }
    return finish_float(image, sum);
}

// Sampled reads.

#define SPAN_Y(at) span_of(sampler, (at).y, image->height)
#define LATER_SPANS_1(at) y = ABSENT_AXIS, z = ABSENT_AXIS
#define LATER_SPANS_2(at) y = SPAN_Y(at), z = ABSENT_AXIS
#define LATER_SPANS_3(at) y = SPAN_Y(at), z = span_of(sampler, (at).z, image->depth)

#define READ(suffix, Colour, Coordinate, Shape, axes, u, layer, sampler_mask, result)        \
    Colour read_image##suffix(read_only Shape handle, sampler_t sampling, Coordinate at)     \
    {                                                                                        \
        Image image = IMAGE(handle);                                                         \
        uint sampler = __ir_samplerbits(sampling) & sampler_mask;                            \
        long base = layer;                                                                   \
        Span x = span_of(sampler, u, image->width), LATER_SPANS_##axes(at);                  \
        return result;                                                                       \
    }

#define NEAREST(suffix, Colour, ...) \
    READ(suffix, Colour, __VA_ARGS__, ~CLK_FILTER_LINEAR, pixel_##suffix(image, TAP_INSIDE(0), TAP_ROW(0), TAP_X(0)))

// Only read_imagef with a floating-point coordinate can filter.
#define SAMPLED(N, Shape, axes, u, layer)                          \
    FOR_COLOURS(NEAREST, int##N, Shape, axes, u, layer)            \
    NEAREST(i, int4, float##N, Shape, axes, u, layer)              \
    NEAREST(ui, uint4, float##N, Shape, axes, u, layer)            \
    READ(f, float4, float##N, Shape, axes, u, layer, ~0, filter(image, sampler, base, x, y, z, axes))

SAMPLED(, image1d_t, 1, at, 0)
SAMPLED(2, image1d_array_t, 1, at.x, layer_of(image, at.y))
SAMPLED(2, image2d_t, 2, at.x, 0)
SAMPLED(4, image2d_array_t, 2, at.x, layer_of(image, at.z))
SAMPLED(4, image3d_t, 3, at.x, 0)
