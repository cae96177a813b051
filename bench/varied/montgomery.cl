/* Powers in the field of 2^255 - 19, by Montgomery products of four 64-bit limbs, as in elliptic-curve cryptography.
 * All work-items share the exponent.
 *
 * @kernel power
 * @let    N 2K gpu 512K
 * @global N
 * @local  64
 * @arg    in     ulong 4*N bits
 * @arg    in     uint 8 bits
 * @arg    out    ulong 4*N
 * @check  exact
 */
#define LIMBS 4

typedef struct { ulong limb[LIMBS]; } Element;

__constant Element P = {{0xffffffffffffffedul, 0xfffffffffffffffful, 0xfffffffffffffffful, 0x7ffffffffffffffful}};
#define MINUS_INVERSE_P 0x86bca1af286bca1bul // modulo 2^64

// Returns the low word of a * b + c + *carry, and leaves the high word in *carry.
ulong multiply_add(ulong a, ulong b, ulong c, ulong *carry)
{
    ulong low = a * b + c, high = mul_hi(a, b) + (low < c);
    low += *carry;
    *carry = high + (low < *carry);
    return low;
}

Element reduce_once(Element a)
{
    Element difference;
    ulong borrow = 0;
    for (int i = 0; i < LIMBS; i++) {
        difference.limb[i] = a.limb[i] - P.limb[i] - borrow;
        borrow = a.limb[i] < P.limb[i] || (a.limb[i] == P.limb[i] && borrow);
    }
    return borrow ? a : difference;
}

// The modulus has a spare top bit, so the running sum needs no fifth limb between rounds.
Element multiply(Element a, Element b)
{
    Element t = {{0}};
    for (int i = 0; i < LIMBS; i++) {
        ulong top = 0, carry = 0;
        for (int j = 0; j < LIMBS; j++)
            t.limb[j] = multiply_add(a.limb[j], b.limb[i], t.limb[j], &top);
        ulong m = t.limb[0] * MINUS_INVERSE_P;
        multiply_add(m, P.limb[0], t.limb[0], &carry);
        for (int j = 1; j < LIMBS; j++)
            t.limb[j - 1] = multiply_add(m, P.limb[j], t.limb[j], &carry);
        t.limb[LIMBS - 1] = top + carry;
    }
    return reduce_once(t);
}

__kernel void power(__global const Element *bases, __constant uint *exponent, __global Element *powers)
{
    Element base = bases[get_global_id(0)], result = {{38}}; // 2^256 mod P, which stands for 1
    base.limb[LIMBS - 1] &= LONG_MAX;
    base = reduce_once(base);
    for (int bit = 255; bit >= 0; bit--) {
        result = multiply(result, result);
        if (exponent[bit / 32] >> bit % 32 & 1)
            result = multiply(result, base);
    }
    powers[get_global_id(0)] = result;
}
