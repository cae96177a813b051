package cl_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/trefoil/trefoil/cl"
)

// build returns the default device's queue, and a program for it.
func build(source string) (*cl.Queue, *cl.Program) {
	c, err := cl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	program, err := c.Build(source)
	if err != nil {
		log.Fatal(err)
	}
	return c.Queue(), program
}

func Example() {
	c, err := cl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	program, err := c.Build(`kernel void add(global const int *a, global const int *b, global int *sum) {
		int i = get_global_id(0);
		sum[i] = a[i] + b[i];
	}`)
	if err != nil {
		log.Fatal(err)
	}
	sum := make([]int32, 3)
	err = c.Queue().Run(context.Background(), program.Call("add", cl.Global(len(sum)), []int32{1, 2, 3}, []int32{10, 20, 30}, sum))
	fmt.Println(sum, err)
	// Output: [11 22 33] <nil>
}

func ExampleBuffer() {
	q, program := build(`kernel void square(global long *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }`)
	x, err := cl.NewBufferFrom(q.Context(), cl.ReadWrite, []int64{2, 3})
	if err != nil {
		log.Fatal(err)
	}
	square, result := program.Call("square", cl.Global(x.Len()), x), make([]int64, x.Len())
	err = q.Run(context.Background(), square, square, square, x.Read(result, 0))
	fmt.Println(result, err)
	// Output: [256 6561] <nil>
}

func ExampleLocal() {
	q, program := build(`kernel void sum(global const float *x, local float *part, global float *sums) {
		int i = get_local_id(0);
		part[i] = x[get_global_id(0)];
		for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
			barrier(CLK_LOCAL_MEM_FENCE);
			if (i < step)
				part[i] += part[i + step];
		}
		if (i == 0)
			sums[get_group_id(0)] = part[0];
	}`)
	x, sums := []float32{1, 2, 3, 4, 5, 6, 7, 8}, make([]float32, 2)
	err := q.Run(context.Background(), program.Call("sum", cl.Global(len(x)).Local(4),
		cl.Named("x", x), cl.Named("sums", sums), cl.Named("part", cl.Local[float32](4))))
	fmt.Println(sums, err)
	// Output: [10 26] <nil>
}

func ExampleQueue_Start() {
	q, program := build(`kernel void twice(global int *x) { *x *= 2; }`)
	ready, release, err := q.Context().NewUserEvent()
	if err != nil {
		log.Fatal(err)
	}
	x := []int32{21}
	doubled, err := q.Start(program.Call("twice", cl.Global(1), x), ready)
	if err != nil {
		log.Fatal(err)
	}
	release(nil)
	<-doubled.Done() // or as one case of a select
	fmt.Println(x, doubled.Err())
	// Output: [42] <nil>
}

func ExampleArgError() {
	type light struct {
		Power  float32
		Colour [4]float32
	}
	q, program := build(`typedef struct { float power; float4 colour; } light; kernel void shine(light sun) {}`)
	err := q.Run(context.Background(), program.Call("shine", cl.Global(1), light{}))
	if wrong, ok := errors.AsType[*cl.ArgError](err); ok {
		fmt.Printf("%s: %v\n", wrong.Param, wrong.Err)
	}
	// Output: sun: field Colour is at byte 4 in cl_test.light, and colour is at byte 16 in light; put _ [12]byte before it
}

func ExampleBuildError() {
	c, err := cl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	_, err = c.Build("kernel void k(global int *x) {\n  *x = y;\n}")
	if refusal, ok := errors.AsType[*cl.BuildError](err); ok {
		fmt.Println("line", refusal.Diagnostics[0].Line, "column", refusal.Diagnostics[0].Column)
	}
	// Output: line 2 column 8
}
