package cl_test

import (
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/cl"
)

func TestDeviceProperties(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		d := f.device
		for name, holds := range map[string]bool{
			"Name":            d.Name != "" && !strings.Contains(d.Name, "\x00"),
			"Version":         strings.HasPrefix(d.Version, "OpenCL ") && strings.HasPrefix(d.CVersion, "OpenCL C "),
			"Platform":        slices.Contains(must(d.Platform.Devices())(f), d) && strings.HasSuffix(d.Platform.Profile, "_PROFILE"),
			"ComputeUnits":    d.ComputeUnits > 0 && d.FLOPS() > 1e9,
			"MaxGroupExtent":  d.MaxGroupExtent[0] > 1 && d.MaxGroupExtent[0] <= d.MaxGroupSize,
			"memory":          d.LocalMemory >= 32<<10 && d.MaxBuffer > d.LocalMemory && d.GlobalMemory >= d.MaxBuffer,
			"SubBufferAlign":  d.SubBufferAlign >= 64 && bits.OnesCount(uint(d.SubBufferAlign)) == 1,
			"Cache":           d.Cache == cl.NoCache || d.CacheLine > 0,
			"Single":          d.Single.InfAndNaN && d.Single.RoundToNearest,
			"Double":          cl.WithExtension("cl_khr_fp64")(d) == d.Double.FMA && d.Double.FMA == (d.PreferredWidths.Double > 0),
			"QueueFlags":      d.QueueFlags&cl.Profiling != 0,
			"MaxImage2D":      !d.Images || d.MaxImage2D[1] >= 2048,
			"PreferredWidths": d.PreferredWidths.Float > 0 && d.NativeWidths.Long > 0,
			"Half":            cl.WithExtension("cl_khr_fp16")(d) == (d.NativeWidths.Half > 0),
			"flags":           d.Available && d.Compiler && d.Linker && d.LittleEndian,
			"Features":        !f.ours() || slices.Contains(d.Features, "__opencl_c_int64") && d.NonUniformGroups,
			"arguments":       d.MaxArgBytes >= 1024 && d.MaxConstantArgs >= 8 && (!d.Images || d.MaxSamplers >= 16 && d.MaxWriteImages >= 8),
		} {
			if !holds {
				f.Errorf("%s is wrong in %#v", name, *d)
			}
		}
	})
}

func TestChoosingDevices(t *testing.T) {
	all, fastest := must(cl.Devices())(t), must(cl.Fastest())(t)
	if slices.ContainsFunc(all, func(d *cl.Device) bool { return d.FLOPS() > fastest.FLOPS() }) {
		t.Errorf("%v is not the fastest of %v", fastest, all)
	}
	ours := func(d *cl.Device) bool { return d.Platform.Name == "Trefoil" }
	c := must(cl.NewContext())(t)
	if got := must(cl.Devices(cl.OfType(cl.CPU), ours))(t); !slices.Equal(got, c.Devices()) {
		t.Errorf("the filters chose %v, and the default is %v", got, c.Devices())
	}
	checkError(t, errorOf(cl.Fastest(cl.WithExtension("cl_none"))), cl.ErrDeviceNotFound, "no device")
	checkError(t, errorOf(cl.NewContext(nil, all[0])), cl.ErrInvalidDevice, "")
	checkError(t, errorOf(c.NewQueue(nil, 0)), cl.ErrInvalidDevice, "")
	if last := all[len(all)-1]; !ours(last) {
		checkError(t, errorOf(cl.NewContext(all[0], last)), cl.ErrInvalidDevice, "different platforms")
	}
	equal(t, cl.ErrInvalidWorkGroupSize.Error(), "CL_INVALID_WORK_GROUP_SIZE")
}

func TestPartition(t *testing.T) {
	onEachDevice(t, func(f fixture) {
		checkError(f, errorOf(f.device.Partition(f.device.ComputeUnits+1)), nil, "")
		if f.device.MaxParts < 2 {
			return
		}
		parts := must(f.device.Partition(1, 1))(f)
		if len(parts) != 2 || parts[1].ComputeUnits != 1 || parts[1].Parent != f.device {
			f.Fatalf("the parts are %#v", parts)
		}
		f = newFixture(f.T, parts[1])
		x := []int32{1, 2}
		f.run(must(f.c.Build("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }"))(f).Call("twice", cl.Global(2), x))
		equal(f, x, []int32{2, 4})
	})
}

func TestDevicesOfAContextShareBuffers(t *testing.T) {
	devices := must(must(cl.Devices())(t)[0].Platform.Devices())(t)
	c := must(cl.NewContext(devices...))(t)
	f, program := fixture{t, devices[0], c, c.Queue()}, must(c.Build(source))(t)
	b, want := bufferOf[int32](f, 1), int32(1)
	for _, d := range append(devices, devices...) {
		check(t, must(c.NewQueue(d, 0))(t).Run(t.Context(), program.Call("affine", cl.Global(1), 3, 1, b)))
		want = 3*want + 1
	}
	equal(t, contents(f, b), []int32{want})
	check(t, c.Close())
}
