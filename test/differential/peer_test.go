//go:build unix && tools

package differential

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trefoil/trefoil/internal/tools/kernelgen"
)

var (
	peer = flag.String("peer", "/etc/OpenCL/vendors/pocl.icd", "the .icd file of the implementation to agree with")
	// From seed 16 on, PoCL sometimes differs where Intel agrees with us; judge long runs by both.
	peerKernels = flag.Uint64("peer-kernels", 6, "how many kernels to run on the peer")
	// Debian 12's PoCL 3.1 gets some of these wrong, or never ends, where PoCL 7 and Intel agree with us.
	peerBarriers = flag.Bool("peer-barriers", false, "also give the peer kernels with barriers")
)

// The reference shares its front end and library with the devices that it
// judges, and the generator might be wrong about what is defined. Another
// implementation, driven by piglit, checks all three.
func TestReferenceAgreesWithPeer(t *testing.T) {
	files, err := exec.Command("dpkg", "-L", "piglit").Output()
	if err != nil {
		t.Fatal("piglit is not installed: ", err)
	}
	tester, folder := regexp.MustCompile(`\S+/bin/cl-program-tester`).Find(files), t.TempDir()
	oracle := newDevice(t, "reference", "", reference{})
	check := func(c kernelgen.Case) error {
		before := c.Data()
		after, err := oracle.run(c, before, binaries{})
		if err != nil {
			return invalidCase{err}
		}
		file := filepath.Join(folder, "case.cl")
		if err := os.WriteFile(file, []byte(piglitTest(c, before, after)), 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		command := exec.CommandContext(ctx, string(tester), file)
		command.Env = append(os.Environ(), "OCL_ICD_VENDORS="+*peer, "XDG_CACHE_HOME="+folder)
		if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), `{"result": "pass" }`) {
			return fmt.Errorf("peer: %v\n%s", err, out[max(0, len(out)-1500):])
		}
		return nil
	}
	for seed, left := *first, *peerKernels; left > 0; seed++ {
		c := kernelgen.Generate(seed, kernelgen.Portable).Case()
		if !*peerBarriers && strings.Contains(c.Source, "barrier(") {
			continue
		}
		// Shrinking would take a process, and a slow compiler, for each step.
		if err := check(c); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, c)
		}
		left--
	}
}

// piglitTest returns a case in the format of cl-program-tester.
func piglitTest(c kernelgen.Case, before, after [][]byte) string {
	var out strings.Builder
	fmt.Fprintf(&out, "/*!\n[config]\nbuild_options: %s\n[test]\nkernel_name: %s\ndimensions: %d\n",
		c.Options(), kernelgen.KernelName, len(c.Global))
	for key, sizes := range map[string][]int{"global_size": c.Global, "local_size": c.Local, "global_offset": c.Offset} {
		if all := triple(sizes); sizes != nil {
			fmt.Fprintln(&out, key+":", all[0], all[1], all[2])
		}
	}
	source := c.Source
	for i, arg := range c.Args {
		n := len(arg.Scalars(before[i]))
		switch {
		case arg.Kind == kernelgen.Local:
			// The tester cannot pass local memory, so the kernel declares it.
			declaration := regexp.MustCompile(`local (\w+) \*(` + arg.Name + `) = \w+;`)
			source = declaration.ReplaceAllString(source, fmt.Sprintf("local $1 $2[%d];", n))
			source = regexp.MustCompile(`local \w+ \*`+arg.Name+`_memory`).ReplaceAllString(source, "int unused_"+arg.Name)
			fmt.Fprintf(&out, "arg_in: %d int 0\n", i)
		case arg.IsBuffer():
			fmt.Fprintf(&out, "arg_in: %d buffer %s[%d] %s\n", i, arg.Scalar, n, piglitValues(arg, before[i]))
			if string(before[i]) != string(after[i]) {
				fmt.Fprintf(&out, "arg_out: %d buffer %s[%d] %s\n", i, arg.Scalar, n, piglitValues(arg, after[i]))
			}
		default:
			length := ""
			if n > 1 {
				length = strconv.Itoa(n)
			}
			fmt.Fprintf(&out, "arg_in: %d %s%s %s\n", i, arg.Scalar, length, piglitValues(arg, before[i]))
		}
	}
	return out.String() + "!*/\n" + source
}

func piglitValues(arg kernelgen.Arg, data []byte) string {
	var words []string
	scalars := arg.Scalars(data)
	for _, bits := range scalars {
		var value any = bits
		switch shift := 64 - 8*len(data)/len(scalars); {
		case arg.Scalar == "float":
			value = float64(math.Float32frombits(uint32(bits)))
		case arg.Scalar == "double":
			value = math.Float64frombits(bits)
		case arg.Scalar[0] != 'u':
			value = int64(bits<<shift) >> shift
		}
		if x, ok := value.(float64); ok {
			value = strings.ToLower(strconv.FormatFloat(x, 'e', -1, 64))
		}
		words = append(words, fmt.Sprint(value))
	}
	return strings.Join(words, " ")
}
