// A trefoil knot of polished beads, ray traced with reflections and soft shadows:
//
//   go run ./cmd/trefoil run examples/trefoil.cl knot --global 960,640 image=zeros:960x640 --save image=knot.png

#define BEADS 42
#define FLOOR (-1.45f)
#define SUN ((float3)(-0.48f, -0.36f, 0.8f))

// Returns a bead's centre and radius. The beads grow where the curve is fast, so that they touch.
float4 bead(int i) {
	float t = 2 * M_PI_F * i / BEADS;
	float3 centre = (float3)(sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -sin(3 * t));
	float3 speed = (float3)(cos(t) + 4 * cos(2 * t), 4 * sin(2 * t) - sin(t), -3 * cos(3 * t));
	return (float4)(centre, M_PI_F / BEADS * length(speed));
}

// Returns the first bead that a ray hits, or -1, and shortens *reach to it.
int hit(local const float4 *beads, float3 from, float3 ray, float *reach) {
	int found = -1;
	for (int i = 0; i < BEADS; i++) {
		float3 to = beads[i].xyz - from;
		float along = dot(to, ray), depth = beads[i].w * beads[i].w - dot(to, to) + along * along;
		if (depth > 0 && along > 0 && along - sqrt(depth) < *reach) {
			*reach = along - sqrt(depth);
			found = i;
		}
	}
	return found;
}

// Returns how much of the sun, and how much of the sky, a point sees past the beads.
float2 exposure(local const float4 *beads, float3 at, float3 normal) {
	float2 seen = (float2)(max(dot(normal, SUN), 0.0f), 1);
	for (int i = 0; i < BEADS; i++) {
		float3 to = beads[i].xyz - at;
		float along = dot(to, SUN), square = dot(to, to), radius = beads[i].w;
		float miss = native_sqrt(max(square - along * along, 0.0f)) - radius;
		seen.x *= along > 0 ? clamp(0.5f + native_divide(5 * miss, along), 0.0f, 1.0f) : 1;
		float near = native_rsqrt(square);
		seen.y *= 1 - max(dot(to, normal), 0.0f) * radius * radius * near * near * near;
	}
	return seen;
}

float3 sky(float3 ray) {
	float3 light = mix((float3)(0.02f, 0.025f, 0.05f), (float3)(0.5f, 0.6f, 0.85f), smoothstep(0, 1, ray.z));
	light += (float3)(10, 9, 7.5f) * smoothstep(0.94f, 0.96f, dot(ray, SUN));
	return light + (float3)(1.4f, 2.0f, 3.0f) * smoothstep(0.88f, 0.94f, dot(ray, (float3)(0.8f, 0.48f, 0.36f)));
}

float3 trace(local const float4 *beads, float3 from, float3 ray) {
	float3 light = 0, filter = 1;
	for (int bounce = 0; bounce < 4; bounce++) {
		float reach = ray.z < 0 ? (FLOOR - from.z) / ray.z : INFINITY;
		int found = hit(beads, from, ray, &reach);
		if (found < 0 && ray.z >= 0)
			return light + filter * sky(ray);
		from += reach * ray;
		float3 normal = found < 0 ? (float3)(0, 0, 1) : normalize(from - beads[found].xyz);
		float2 seen = exposure(beads, from, normal);
		if (found < 0) {
			float pool = exp(-0.06f * dot(from.xy, from.xy));
			light += filter * (float3)(0.03f, 0.04f, 0.085f) * (0.05f + pool * (0.5f * seen.y + 1.6f * seen.x));
			filter *= 0.06f * pool;
		} else {
			float3 tint = 0.54f + 0.45f * cos(2 * M_PI_F * found / BEADS + (float3)(0, 2.1f, 4.2f));
			tint *= tint;
			light += filter * tint * (0.16f * seen.y + 0.5f * seen.x);
			filter *= mix(0.1f + 0.6f * tint, 1, pown(1 + dot(normal, ray), 5));
		}
		ray -= 2 * dot(ray, normal) * normal;
	}
	return light;
}

kernel void knot(global float3 *image) {
	local float4 beads[BEADS];
	for (int i = get_local_id(1) * get_local_size(0) + get_local_id(0); i < BEADS; i += get_local_size(0) * get_local_size(1))
		beads[i] = bead(i);
	barrier(CLK_LOCAL_MEM_FENCE);

	float3 eye = (float3)(0, -4.0f, 15.0f), forward = normalize((float3)(0, -0.38f, 0) - eye);
	float3 right = (float3)(1, 0, 0), down = cross(forward, right);
	int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
	float3 sum = 0;
	for (int i = 0; i < 5; i++) { // five rays a pixel, on a rotated grid
		float2 at = ((float2)(x + 0.1f + 0.2f * i, y + 0.1f + 0.2f * (2 * i % 5)) - 0.5f * (float2)(width, height)) / height;
		sum += 1 - exp(-1.8f * trace(beads, eye, normalize(2.4f * forward + at.x * right + at.y * down)));
	}
	image[y * width + x] = powr(sum / 5, 1 / 2.2f);
}
