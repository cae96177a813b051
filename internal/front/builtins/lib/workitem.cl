// Work-item functions, for the range and for sub-groups.

// The first argument of __ir_workitem: the stored numbers that ir.StoredQuery maps.
#define GLOBAL_ID 0
#define LOCAL_ID 1
#define GROUP_ID 2
#define GLOBAL_SIZE 3
#define LOCAL_SIZE 4
#define ENQUEUED_LOCAL_SIZE 5
#define NUM_GROUPS 6
#define GLOBAL_OFFSET 7
#define WORK_DIM 8
#define MAX_SUB_GROUP_SIZE 9

// The selects fold away when the dimension is a constant, as it nearly always is.
#define BY_DIMENSION(name, query, beyond)              \
    size_t name(uint dimension)                        \
    {                                                  \
        size_t x = __ir_workitem(query, 0);            \
        size_t y = __ir_workitem(query, 1);            \
        size_t z = __ir_workitem(query, 2);            \
        size_t last = dimension == 2 ? z : beyond;     \
        size_t later = dimension == 1 ? y : last;      \
        return dimension == 0 ? x : later;             \
    }

BY_DIMENSION(get_global_id, GLOBAL_ID, 0)
BY_DIMENSION(get_local_id, LOCAL_ID, 0)
BY_DIMENSION(get_group_id, GROUP_ID, 0)
BY_DIMENSION(get_global_offset, GLOBAL_OFFSET, 0)
BY_DIMENSION(get_global_size, GLOBAL_SIZE, 1)
BY_DIMENSION(get_local_size, LOCAL_SIZE, 1)
BY_DIMENSION(get_enqueued_local_size, ENQUEUED_LOCAL_SIZE, 1)
BY_DIMENSION(get_num_groups, NUM_GROUPS, 1)

uint get_work_dim(void) { return (uint)__ir_workitem(WORK_DIM, 0); }

size_t get_global_linear_id(void)
{
    size_t x = __ir_workitem(GLOBAL_ID, 0) - __ir_workitem(GLOBAL_OFFSET, 0);
    size_t y = __ir_workitem(GLOBAL_ID, 1) - __ir_workitem(GLOBAL_OFFSET, 1);
    size_t z = __ir_workitem(GLOBAL_ID, 2) - __ir_workitem(GLOBAL_OFFSET, 2);
    return (z * __ir_workitem(GLOBAL_SIZE, 1) + y) * __ir_workitem(GLOBAL_SIZE, 0) + x;
}

// Anything local to a work-group fits 32 bits, which lanes work on twice as fast.
#define NARROW(query, dimension) ((uint)__ir_workitem(query, dimension))
#define VOLUME(query) (NARROW(query, 0) * NARROW(query, 1) * NARROW(query, 2))

uint __local_linear_size(void) { return VOLUME(LOCAL_SIZE); }

uint __local_linear_id(void)
{
    uint row = NARROW(LOCAL_ID, 2) * NARROW(LOCAL_SIZE, 1) + NARROW(LOCAL_ID, 1);
    return row * NARROW(LOCAL_SIZE, 0) + NARROW(LOCAL_ID, 0);
}

size_t get_local_linear_id(void) { return __local_linear_id(); }

// Sub-groups are consecutive runs of linear local ids; only the last can be short.

uint get_max_sub_group_size(void) { return NARROW(MAX_SUB_GROUP_SIZE, 0); }
uint get_sub_group_id(void) { return __local_linear_id() / get_max_sub_group_size(); }
uint get_sub_group_local_id(void) { return __local_linear_id() % get_max_sub_group_size(); }

uint get_sub_group_size(void)
{
    uint full = get_max_sub_group_size();
    return __ir_minu(full, __local_linear_size() - get_sub_group_id() * full);
}

static uint sub_groups_in(uint items) { return (items - 1) / get_max_sub_group_size() + 1; }

uint get_num_sub_groups(void) { return sub_groups_in(VOLUME(LOCAL_SIZE)); }
uint get_enqueued_num_sub_groups(void) { return sub_groups_in(VOLUME(ENQUEUED_LOCAL_SIZE)); }
