/* Seeds for mapping DNA reads: in each window of k-mers, the one whose hash is least, on either strand.
 * A byte holds a base and its quality, and a base of no quality ends the k-mer. One read a work-item.
 *
 * @kernel sketch
 * @let    READS 16K gpu 1M
 * @let    LENGTH 150
 * @let    MOST 48
 * @global READS
 * @local  none
 * @arg    in     uchar READS*LENGTH bits
 * @arg    scalar int LENGTH
 * @arg    scalar int 19
 * @arg    inout  ulong READS*MOST zeros
 * @arg    scalar int MOST
 * @arg    out    uchar READS
 * @check  exact
 */
#define WINDOW 10

ulong scramble(ulong x)
{
    x *= 0x9e3779b97f4a7c15ul;
    x ^= x >> 29;
    return x * 0xd6e8feb86659fd93ul;
}

__kernel void sketch(__global const uchar *reads, int length, int k, __global ulong *seeds, int most, __global uchar *counts)
{
    size_t read = get_global_id(0);
    ulong mask = (1ul << 2 * k) - 1, forward = 0, reverse = 0;
    ulong window[WINDOW], least = ULONG_MAX, emitted = ULONG_MAX;
    int run = 0, slot = 0, found = 0;

    for (int i = 0; i < length; i++) {
        uchar call = reads[read * length + i];
        if (call >> 2 == 0) {
            run = 0;
            continue;
        }
        ulong base = call & 3;
        forward = (forward << 2 | base) & mask;
        reverse = reverse >> 2 | (3 - base) << 2 * (k - 1);
        if (++run < k)
            continue;

        // The position takes the hash's low bits.
        ulong seed = (scramble(min(forward, reverse)) & ~0xfffful) | i;
        int kmers = run - k + 1;
        bool expired = kmers > WINDOW && window[slot] == least;
        window[slot] = seed;
        slot = slot + 1 == WINDOW ? 0 : slot + 1;
        if (kmers == 1 || seed < least) {
            least = seed;
        } else if (expired) {
            least = window[0];
            for (int j = 1; j < WINDOW; j++)
                least = min(least, window[j]);
        }
        if (kmers >= WINDOW && least != emitted && found < most)
            seeds[read * most + found++] = emitted = least;
    }
    counts[read] = found;
}
