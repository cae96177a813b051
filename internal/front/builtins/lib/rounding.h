// Directed rounding, as a correction to the value that rounding to nearest gave.
//
// bits is that value's encoding as a signed integer; above and below say on which side of the exact
// value it fell. In every IEEE format, adding 1 to an encoding steps away from zero and taking 1
// steps towards it, between the largest number and infinity too.

#define OUTWARDS(bits) ((bits) < 0 ? -1 : 1)
#define CORRECT_rtp(bits, above, below) ((bits) + ((below) ? OUTWARDS(bits) : 0))
#define CORRECT_rtn(bits, above, below) ((bits) - ((above) ? OUTWARDS(bits) : 0))
#define CORRECT_rtz(bits, above, below) ((bits) - ((bits) < 0 ? (below) : (above)))

// M(mode, ...) for each directed mode's suffix.
#define FOR_DIRECTED_MODES(M, ...) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)
#define FOR_MODES(M, ...) M(, __VA_ARGS__) M(_rte, __VA_ARGS__) FOR_DIRECTED_MODES(M, __VA_ARGS__)
