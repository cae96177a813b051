// Pool counts primes on every device of the machine at once.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/trefoil/trefoil/cl"
	_ "github.com/trefoil/trefoil/cl/system"
	_ "github.com/trefoil/trefoil/cl/vulkan"
)

const source = `kernel void count_primes(global uint *count) {
	uint n = get_global_id(0), divisor = 2;
	while (divisor * divisor <= n && n % divisor != 0)
		divisor++;
	if (n >= 2 && divisor * divisor > n)
		atomic_inc(count);
}`

const tasks, taskSize = 20, 5000

func countPrimes(ctx context.Context, devices []*cl.Device) (total uint32, err error) {
	programs := map[*cl.Queue]*cl.Program{}
	var queues []*cl.Queue
	for _, d := range devices {
		c, failure := cl.NewContext(d)
		if failure != nil {
			return 0, failure
		}
		defer func() { err = errors.Join(err, c.Close()) }()
		// The compilers work side by side, and the quickest device starts first.
		programs[c.Queue()], err = c.Build(source, cl.InBackground())
		if err != nil {
			return 0, err
		}
		queues = append(queues, c.Queue())
	}
	counts := make([]uint32, tasks)
	err = cl.NewPool(queues...).Each(ctx, tasks, func(ctx context.Context, q *cl.Queue, i int) error {
		log.Printf("task %d goes to %v", i, q.Device())
		return q.Run(ctx, programs[q].Call("count_primes", cl.Global(taskSize).Offset(i*taskSize), counts[i:i+1]))
	})
	for _, n := range counts {
		total += n
	}
	return total, err
}

func main() {
	devices, err := cl.Devices()
	if err != nil {
		log.Fatal(err)
	}
	total, err := countPrimes(context.Background(), devices)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(total, "primes below", tasks*taskSize)
}
