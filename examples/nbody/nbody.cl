typedef struct {
	float mass;
	float3 position, velocity;
} body;

// Moves each body by one step of time, in the gravity of all the others.
kernel void advance(float dt, global const body *now, global body *next) {
	body self = now[get_global_id(0)];
	float3 pull = 0;
	for (int i = 0; i < get_global_size(0); i++) {
		float3 to = now[i].position - self.position;
		float closeness = rsqrt(dot(to, to) + 1e-4f);
		pull += now[i].mass * closeness * closeness * closeness * to;
	}
	self.velocity += dt * pull;
	self.position += dt * self.velocity;
	next[get_global_id(0)] = self;
}
