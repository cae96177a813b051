// A trefoil knot in polished metal, found by marching rays through a distance field:
//
//   go run ./cmd/trefoil run examples/trefoil.cl knot --global 960,640 image=zeros:960x640 --save image=knot.png

#define TUBE 0.36f
#define FLOOR (-1.35f)
#define SUN normalize((float3)(-0.5f, -0.35f, 0.8f))

// The knot winds twice round a torus. Returns the distance to it, and how far along it we are.
float2 nearest(float3 p) {
	const float major = 1.75f, minor = 0.85f;
	float radius = length(p.xy), angle = atan2(p.y, p.x), c;
	float s = sincos(1.5f * angle, &c);
	float2 section = (float2)(radius - major, p.z);
	float side = dot(section, (float2)(c, s)) < 0 ? -1.0f : 1.0f;
	float2 out = side * (float2)(c, s);
	// The strand crosses this section at a slant: measure across it.
	float3 offset = (float3)(section - minor * out, 0);
	float3 along = normalize((float3)(1.5f * minor * (float2)(-out.y, out.x), major + minor * out.x));
	float across = length(offset - dot(offset, along) * along);
	return (float2)(across - TUBE, angle + (side < 0 ? 2 * M_PI_F : 0));
}

// Returns the distance along a ray to the knot, or -1, and in *clear how well the ray misses it.
float march(float3 from, float3 ray, float *clear) {
	float b = dot(from, ray), inside = b * b - dot(from, from) + 9.2f; // a sphere around the knot
	*clear = 1;
	if (inside < 0)
		return -1;
	float t = max(-b - sqrt(inside), 0.03f), end = -b + sqrt(inside);
	for (int step = 0; step < 160 && t < end; step++) {
		float d = nearest(from + t * ray).x;
		*clear = min(*clear, 7 * d / t);
		if (d < 0.0005f)
			return t;
		t += 0.7f * d;
	}
	return -1;
}

float3 normal_at(float3 p) {
	float3 n = 0;
	for (int i = 0; i < 4; i++) {
		float3 e = (float3)(i == 0 || i == 3 ? 1 : -1, i >= 2 ? 1 : -1, i & 1 ? 1 : -1);
		n += e * nearest(p + 0.002f * e).x;
	}
	return normalize(n);
}

float3 sky(float3 ray) {
	float3 light = mix((float3)(0.10f, 0.12f, 0.20f), (float3)(0.75f, 0.85f, 1.1f), smoothstep(-0.1f, 0.9f, ray.z));
	light += (float3)(9, 8, 6.5f) * smoothstep(0.93f, 0.96f, dot(ray, SUN));
	return light + (float3)(1.6f, 2.2f, 3.2f) * smoothstep(0.86f, 0.93f, dot(ray, normalize((float3)(0.9f, 0.5f, 0.35f))));
}

float3 trace(float3 from, float3 ray) {
	float3 light = 0, filter = 1;
	for (int bounce = 0; bounce < 4; bounce++) {
		float clear, t = march(from, ray, &clear);
		bool on_knot = t > 0;
		if (!on_knot && (ray.z >= 0 || (t = (FLOOR - from.z) / ray.z) <= 0))
			return light + filter * sky(ray);
		from += t * ray;
		float2 near = nearest(from);
		float3 n = on_knot ? normal_at(from) : (float3)(0, 0, 1);
		float sun = march(from + 0.01f * n, SUN, &clear) > 0 ? 0 : smoothstep(0, 1, clear) * max(dot(n, SUN), 0.0f);
		float grazing = pown(1 - max(-dot(n, ray), 0.0f), 5);
		if (on_knot) {
			float3 metal = 0.52f + 0.46f * cos(0.5f * near.y + (float3)(0, 2.0f, 4.0f));
			metal *= metal;
			light += filter * metal * (0.06f + 0.5f * sun);
			filter *= mix(0.1f + 0.7f * metal, 1, grazing);
		} else {
			float pool = exp(-0.045f * dot(from.xy, from.xy));
			light += filter * (float3)(0.055f, 0.065f, 0.11f) * (0.08f + pool * (0.15f + 1.6f * sun));
			filter *= 0.07f * pool;
		}
		ray -= 2 * dot(ray, n) * n;
	}
	return light;
}

kernel void knot(global float3 *image) {
	const float3 eye = (float3)(2.2f, -6.0f, 8.2f);
	float3 forward = normalize((float3)(0.2f, -0.15f, -0.3f) - eye);
	float3 right = normalize(cross(forward, (float3)(0, 0, 1))), down = cross(forward, right);
	int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
	float3 sum = 0;
	for (int i = 0; i < 5; i++) { // five rays a pixel, on a rotated grid
		float2 at = ((float2)(x + 0.1f + 0.2f * i, y + 0.1f + 0.2f * (2 * i % 5)) - 0.5f * (float2)(width, height)) / height;
		sum += 1 - exp(-1.7f * trace(eye, normalize(1.6f * forward + at.x * right + at.y * down)));
	}
	image[y * width + x] = powr(sum / 5, 1 / 2.2f);
}
