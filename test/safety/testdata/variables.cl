// Program-scope variables, structs and private arrays.

global int before[64], middle[64], after[64];
KERNEL(program_scope) { // sum 63
    before[I] = after[I] = 0;
    middle[I + LAST] = 1; // want write middle[64]
    out[I] = before[I] + after[I] + middle[I + LAST]; // want read middle[64]
}

KERNEL(static_in_a_function) { // sum 63
    static global int kept[64];
    kept[I - (I == 0) * over] = 1; // want write kept[-1]
    out[I] = kept[I - (I == 0) * over]; // want read kept[-1]
}

constant int first[2] = {1, 1}, second[2] = {2, 2}, third[2] = {3, 3};
constant int *constant rows[3] = {first, second, third};
KERNEL(table_of_pointers) { // sum 126
    out[I] = rows[in[I] % 3][1 + LAST]; // want read first[2]
}

constant char *constant words[2] = {"a", "bc"};
KERNEL(table_of_strings) { // sum 96
    for (constant char *c = words[in[I] & 1]; *c; c++)
        out[I]++;
}

global int left[4] = {1, 1, 1, 1}, right[4] = {2, 2, 2, 2};
global int *global starts[2] = {left, right}, *global ends[2] = {left + 4, right + 4};
KERNEL(neighbours_of_a_variable_whose_address_is_taken) { // sum 192
    int k = in[I] & 1;
    out[I] = starts[k][0] + ends[k][-1] + ((ulong)left == (ulong)in[I]);
}

KERNEL(neighbours_of_the_other_variable) { // sum 192
    int k = in[I] & 1;
    out[I] = starts[k][0] + ends[k][-1] + ((ulong)right == (ulong)in[I]);
}

constant int from_zero[4] = {1, 2, 3, 4};
constant int *constant from_one[2] = {from_zero - 1, from_zero - 1};
KERNEL(table_that_counts_from_one) { // sum 160
    out[I] = from_one[in[I] & 1][1 + I % 4];
}

typedef struct { int a[3], b; } Four;
KERNEL(whole_structs) { // sum 120
    if (I < 16)
        ((global Four *)out)[I + (I == 15) * over] = (Four){{1, 2, 2}, 3}; // want write out[64]
}

KERNEL(struct_copied_in) { // sum 1905
    Four s = ((global const Four *)in)[I / 4 + LAST]; // want read in[64]
    out[I] = s.a[0] + s.a[in[1]] - s.a[1] + (I == 63) * 45;
}

// An overrun within one object is not a stray.
KERNEL(member_into_member) { // sum 320
    Four s = {0};
    s.a[in[2] + over] = 5;
    out[I] = s.b;
}

KERNEL(rows_of_an_array) { // sum 63
    int m[3][3] = {{0}, {0}, {0, 0, 1}};
    out[I] = m[in[2]][2 + LAST]; // want read m[9]
}

KERNEL(union_read_wider) { // sum 63
    union { char bytes[4]; int word; } u = {.word = 1};
    out[I] = *(int *)(u.bytes + 4 * LAST); // want read u[1]
}

KERNEL(scalar_as_an_array) { // sum 64
    int x = 1, y = 1;
    (&x)[LAST] = 1; // want write x[1]
    out[I] = x * y;
}

KERNEL(last_of_three_components) { // sum 63
    int3 v[2] = {1, 1};
    out[I] = v[in[1] + LAST].z; // want read v[10]
}

__attribute__((noinline)) int pick(Four s, int at) {
    return s.a[at]; // want read by out of bounds
}
KERNEL(struct_passed_by_value) { // sum 63
    out[I] = pick((Four){{1, 1, 1}, 1}, 2 + 2 * LAST);
}

// A subscript of a vector is no access to memory, and wraps.
KERNEL(component_by_index) { // sum 64
    int4 v = 1;
    out[I] = v[in[3] + 1000 * LAST];
}
