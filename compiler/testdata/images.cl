constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void pictures(read_only image2d_t in, sampler_t linear, write_only image2d_t out, read_only image3d_t volume)
{
    int2 at = (int2)(get_global_id(0) % 8, get_global_id(0) / 8);
    float4 sum = read_imagef(in, at) + read_imagef(in, nearest, at + 1) + read_imagef(in, linear, convert_float2(at));
    sum += read_imagef(volume, nearest, (int4)(at.x / 2, at.y, at.x & 1, 0)) + convert_float4(get_image_dim(volume));
    write_imagef(out, at, sum + get_image_width(out) + get_image_channel_order(in) - get_image_channel_data_type(out));
}
