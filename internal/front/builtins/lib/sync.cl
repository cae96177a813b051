// Barriers and memory fences. A fence covers every address space and scope.

void barrier(cl_mem_fence_flags flags) { __ir_barrier(flags); }
void work_group_barrier(cl_mem_fence_flags flags) { __ir_barrier(flags); }

// A barrier orders memory among the work-items that meet at it; wider scopes need fences too.
void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    bool wider = scope != memory_scope_work_group;
    if (wider)
        __ir_fence(memory_order_release);
    __ir_barrier(flags);
    if (wider)
        __ir_fence(memory_order_acquire);
}

void sub_group_barrier(cl_mem_fence_flags flags) { __ir_subgroupbarrier(); }

void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    bool wider = scope != memory_scope_sub_group;
    if (wider)
        __ir_fence(memory_order_release);
    __ir_subgroupbarrier();
    if (wider)
        __ir_fence(memory_order_acquire);
}

void mem_fence(cl_mem_fence_flags flags) { __ir_fence(memory_order_acq_rel); }
void read_mem_fence(cl_mem_fence_flags flags) { __ir_fence(memory_order_acquire); }
void write_mem_fence(cl_mem_fence_flags flags) { __ir_fence(memory_order_release); }

void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
    if (order == memory_order_seq_cst)
        __ir_fence(memory_order_seq_cst);
    else if (order != memory_order_relaxed)
        __ir_fence(memory_order_acq_rel);
}

cl_mem_fence_flags get_fence(const void *p)
{
    return to_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
