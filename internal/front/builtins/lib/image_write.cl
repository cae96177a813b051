// Image writes. A write outside the image is dropped.

#include "image.h"

// A colour's channels in the order of memory, then zeros, so that unused channels are not computed.
static uint4 in_memory_order(uint order, uint4 colour)
{
    if (order == CLK_RGBA)
        return colour;
    if (order == CLK_BGRA)
        return colour.zyxw;
    if (order == CLK_ARGB)
        return colour.wxyz;
    return (uint4)(order == CLK_A ? colour.w : colour.x, order == CLK_RG ? colour.y : 0, 0, 0);
}

// Stores a colour, each channel of which is in range and has no bits above the channel's size.
static void store_pixel(Image image, bool inside, long row, int x, uint4 colour)
{
    Layout layout = layout_of(image);
    uint4 words = in_memory_order(image->order, colour);
    if (CHANNEL_SIZE(layout) == 0)
        words.x = words.x | words.y << 8 | words.z << 16 | words.w << 24;
    else if (CHANNEL_SIZE(layout) == 1)
        words.xy = words.xz | words.yw << 16;

    uint size = PIXEL_SIZE(layout);
    global uchar *p = image->data + (row + ((long)x << size));
    if (!inside)
        return;
    if (size == 2)
        *(global uint *)p = words.x;
    else if (size == 4)
        *(global FourWords *)p = words;
    else if (size == 3)
        *(global TwoWords *)p = words.xy;
    else if (size == 1)
        *(global ushort *)p = words.x;
    else
        *p = words.x;
}

HELPER uint4 encode(uint type, float4 colour)
{
    if (type == CLK_FLOAT)
        return as_uint4(colour);
    if (type == CLK_HALF_FLOAT)
        return convert_uint4(__to_half(colour));

    int mask = ((type == CLK_UNORM_INT8) | (type == CLK_SNORM_INT8)) ? UCHAR_MAX : USHRT_MAX;
    if ((type == CLK_UNORM_INT8) | (type == CLK_UNORM_INT16)) {
        float4 within = __ir_fmin(__ir_fmax(colour, (float4)0.0f), (float4)1.0f);
        return as_uint4(convert_int4_rte(within * (float)mask));
    }
    float highest = mask >> 1;
    float4 scaled = colour == colour ? colour * highest : (float4)0.0f;
    return as_uint4(convert_int4_rte(clamp(scaled, -highest - 1, highest)) & mask);
}

HELPER uint4 encode(uint type, int4 colour)
{
    if (type == CLK_SIGNED_INT32)
        return as_uint4(colour);
    int mask = type == CLK_SIGNED_INT8 ? UCHAR_MAX : USHRT_MAX, highest = mask >> 1;
    return as_uint4(__ir_mins(__ir_maxs(colour, (int4)~highest), (int4)highest) & mask);
}

HELPER uint4 encode(uint type, uint4 colour)
{
    if (type == CLK_UNSIGNED_INT32)
        return colour;
    return __ir_minu(colour, (uint4)(type == CLK_UNSIGNED_INT8 ? UCHAR_MAX : USHRT_MAX));
}

#define WRITE(Shape, Coordinate, inside, row, x, access, name, Colour)         \
    void name(access Shape handle, Coordinate at, Colour colour)               \
    {                                                                          \
        Image image = IMAGE(handle);                                           \
        USE_##Shape(WRITES);                                                   \
        store_pixel(image, inside, row, x, encode(image->type, colour));       \
    }

#define WRITE_FORMS(access)                             \
    FOR_SHAPES(WRITE, access, write_imagef, float4)     \
    FOR_SHAPES(WRITE, access, write_imagei, int4)       \
    FOR_SHAPES(WRITE, access, write_imageui, uint4)

WRITE_FORMS(write_only)
WRITE_FORMS(read_write)
