// Saxpy runs a kernel on two Go slices.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/trefoil/trefoil/cl"
)

const source = `kernel void saxpy(float a, global const float *x, global float *y) {
	int i = get_global_id(0);
	y[i] += a * x[i];
}`

func main() {
	c, err := cl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	program, err := c.Build(source)
	if err != nil {
		log.Fatal(err)
	}
	x, y := []float32{1, 2, 3, 4}, []float32{10, 20, 30, 40}
	if err := c.Queue().Run(context.Background(), program.Call("saxpy", cl.Global(len(y)), 0.5, x, y)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
}
