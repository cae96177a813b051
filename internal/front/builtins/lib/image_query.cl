// Image queries.

#include "image.h"

#define OF_ANY_SHAPE(Shape)                                                 \
    int get_image_width(Shape image) { return IMAGE(image)->width; }        \
    int get_image_channel_order(Shape image) { return IMAGE(image)->order; } \
    int get_image_channel_data_type(Shape image) { return IMAGE(image)->type; }

#define HEIGHT(Shape) int get_image_height(Shape image) { return IMAGE(image)->height; }
#define LAYERS(Shape) size_t get_image_array_size(Shape image) { return IMAGE(image)->array_size; }
#define PLANE(Shape) \
    HEIGHT(Shape)    \
    int2 get_image_dim(Shape image) { return (int2)(IMAGE(image)->width, IMAGE(image)->height); }

#define QUERIES(access)                                                                    \
    OF_ANY_SHAPE(access image1d_t)                                                         \
    OF_ANY_SHAPE(access image1d_buffer_t)                                                  \
    OF_ANY_SHAPE(access image1d_array_t) LAYERS(access image1d_array_t)                    \
    OF_ANY_SHAPE(access image2d_t) PLANE(access image2d_t)                                 \
    OF_ANY_SHAPE(access image2d_array_t) PLANE(access image2d_array_t) LAYERS(access image2d_array_t) \
    OF_ANY_SHAPE(access image3d_t) HEIGHT(access image3d_t)                                \
    int get_image_depth(access image3d_t image) { return IMAGE(image)->depth; }            \
    int4 get_image_dim(access image3d_t image)                                             \
    {                                                                                      \
        return (int4)(IMAGE(image)->width, IMAGE(image)->height, IMAGE(image)->depth, 0);  \
    }

QUERIES(read_only)
QUERIES(write_only)
QUERIES(read_write)
