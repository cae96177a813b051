package main

import "testing"

func TestEntries(t *testing.T) {
	got, err := entries(`
extern cl_int
clWait(cl_uint n,
       void ( * notify)(cl_event e, void * data), void * items[]) ;
extern cl_mem clMake(cl_int * errcode_ret) __attribute__((deprecated));
extern void * clFind(const char *name);
extern void clDrop(void);
extern cl_int clNotDispatched(void);
typedef struct _cl_icd_dispatch {
  __extension__ union { cl_api_clWait clWait; intptr_t clWait_icd2_tag; };
  clMake_t *clMake; cl_api_clFind clFind; cl_api_clDrop clDrop;
  void *clWindowsOnly;
} cl_icd_dispatch;`)
	const want = `ENTRY(cl_int, Wait, (cl_uint n, void ( * notify)(cl_event e, void * data), void * items[]), (n, notify, items), return failure)
ENTRY(cl_mem, Make, (cl_int * errcode_ret), (errcode_ret), return no_object(errcode_ret, failure))
ENTRY(void *, Find, (const char *name), (name), return NULL)
ENTRY(void, Drop, (void), (), return)
`
	if got != want || err != nil {
		t.Errorf("got error %v and\n%swant\n%s", err, got, want)
	}
	if _, err := entries("int x;"); err == nil {
		t.Error("a header without a dispatch table was accepted")
	}
}
