constant sampler_t pixels = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// The Sobel operator: how steeply each colour changes.
kernel void edges(read_only image2d_t in, write_only image2d_t out) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float3 across = 0, down = 0;
	for (int y = -1; y <= 1; y++)
		for (int x = -1; x <= 1; x++) {
			float3 colour = read_imagef(in, pixels, at + (int2)(x, y)).xyz;
			across += x * (2 - y * y) * colour;
			down += y * (2 - x * x) * colour;
		}
	write_imagef(out, at, (float4)(sqrt(across * across + down * down), 1));
}
