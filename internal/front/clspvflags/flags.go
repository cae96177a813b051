// Package clspvflags reads clspv's command line, for package compiler and the command. It
// gives the options of the front end and of package spirv, or an error that names the flag.
package clspvflags

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/front/clc/options"
)

// Settings is what the flags say.
type Settings struct {
	spirv.Options
	FrontEnd *options.Options
	passedOn []string // to the front end

	clustered, podUniform, podPushed bool
	uniformGroups, armNonUniform     bool
	workDim, doubles, images         bool
	features                         []string // nil for all
	trusted                          []string // the operations that the driver is said to do as OpenCL asks
}

// switchNamed returns the setting of a flag that is on or off.
func (s *Settings) switchNamed(name string) *bool {
	return map[string]*bool{
		"cluster-pod-kernel-args":            &s.clustered,
		"pod-ubo":                            &s.podUniform,
		"pod-pushconstant":                   &s.podPushed,
		"std430-ubo-layout":                  &s.Std430Uniforms,
		"constant-args-ubo":                  &s.ConstantArgsInUniforms,
		"module-constants-in-storage-buffer": &s.ConstantsInBuffer,
		"distinct-kernel-descriptor-sets":    &s.DistinctSets,
		"cl-kernel-arg-info":                 &s.ArgInfo,
		"physical-storage-buffers":           &s.DeviceAddresses,
		"global-offset":                      &s.GlobalOffset,
		"global-offset-push-constant":        &s.PushGlobalOffset,
		"uniform-workgroup-size":             &s.uniformGroups,
		"cl-uniform-work-group-size":         &s.uniformGroups,
		"cl-arm-non-uniform-work-group-size": &s.armNonUniform,
		"work-dim":                           &s.workDim,
		"int8":                               &s.Int8,
		"fp64":                               &s.doubles,
		"images":                             &s.images,
		"cl-native-math":                     &s.NativeMaths,
	}[name]
}

// These switches steer only clspv's own passes, or work round drivers' faults
// in code that we do not generate. So do all that start with -hack-, but one.
var ignoredSwitches = []string{
	"inline-entry-points", "no-inline-single", "no-dra", "no-smsv", "long-vector", "vec3-to-vec4", "no-vec3-to-vec4",
	"rewrite-packed-structs", "relaxed-ubo-layout", "enable-opaque-pointers", "untyped-pointers", "show-ids",
	"enable-pre", "enable-scalar-pre", "enable-load-pre", "fp16", "Os", "Oz",
}

var ignoredValues = []string{"memmove-alloca-limit", "printf-buffer-size", "rounding-mode-rte", "spv-khr-fma"}

// These would change what the host must do or may expect.
var refusedSwitches = []string{
	"enable-printf", "hack-image1d-buffer-bgra", "scalar-block-layout", "decorate-nonuniform", "cl-arm-integer-dot-product",
	"cl-fp32-correctly-rounded-divide-sqrt", "samplermap", "descriptormap", "verify",
}

var valueFlags = []string{
	"D", "U", "I", "x", "cl-std", "spv-version", "arch", "max-pushconstant-size", "max-ubo-size",
	"no-8bit-storage", "no-16bit-storage", "enable-feature-macros", "use-native-builtins",
}

// TakesValue reports whether a flag, such as "-I" or "-spv-version", is followed by its value as another word.
func TakesValue(flag string) bool {
	name := strings.TrimLeft(flag, "-")
	return name != flag && (slices.Contains(valueFlags, name) || slices.Contains(ignoredValues, name))
}

// Parse reads flags, a word at a time.
func Parse(words []string) (*Settings, error) {
	s := &Settings{clustered: true, workDim: true, doubles: true, images: true, passedOn: []string{"-DVULKAN=100"}}
	s.Target = spirv.Target{Version: spv.Version(1, 0), AddressBits: 32, Int8: true, Int16: true, Storage8: true, Storage16: true}
	s.MaxPushConstants, s.MaxUniformSize = 128, 64<<10
	for i := 0; i < len(words); i++ {
		flag, value, hasValue := strings.Cut(words[i], "=")
		if TakesValue(words[i]) {
			i++
			if i == len(words) {
				return nil, fmt.Errorf("%s needs a value", flag)
			}
			value, hasValue = words[i], true
		}
		if err := s.set(flag, value, hasValue); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return s, s.settle()
}

func (s *Settings) set(flag, value string, hasValue bool) (err error) {
	name := strings.TrimLeft(flag, "-")
	if name == flag {
		return errors.New("not a flag")
	}
	if TakesValue(flag) {
		return s.setValue(name, value)
	}
	on, setting := true, s.switchNamed(name)
	refused := slices.Contains(refusedSwitches, name)
	if hasValue && setting != nil {
		on, err = strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("%q is neither 0 nor 1", value)
		}
	}
	switch {
	case setting != nil:
		*setting = on
	case refused && value != "0" && value != "false":
		return errors.New("this flag of clspv's is not supported")
	case refused || slices.Contains(ignoredSwitches, name) || strings.HasPrefix(name, "hack-"):
	case hasValue:
		s.passedOn = append(s.passedOn, "-"+name+"="+value)
	default:
		s.passedOn = append(s.passedOn, "-"+name)
	}
	return nil
}

func oneOf(value string, choices ...string) (int, error) {
	if i := slices.Index(choices, value); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
}

func byteCount(value string) (int64, error) {
	n, err := strconv.ParseUint(value, 0, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number of bytes", value)
	}
	return int64(n), nil
}

func (s *Settings) setValue(name, value string) (err error) {
	var choice int
	switch name {
	case "D", "U", "I":
		s.passedOn = append(s.passedOn, "-"+name, value)
	case "cl-std":
		s.passedOn = append(s.passedOn, "-cl-std="+value)
	case "x":
		_, err = oneOf(value, "cl")
	case "spv-version":
		choice, err = oneOf(value, "1.0", "1.3", "1.4", "1.5", "1.6")
		s.Version = spv.Version(1, [...]uint32{0, 3, 4, 5, 6}[choice])
	case "arch":
		choice, err = oneOf(value, "spirv32", "spirv64", "spir", "spir64")
		s.AddressBits = 32 << (choice % 2)
	case "max-pushconstant-size":
		s.MaxPushConstants, err = byteCount(value)
	case "max-ubo-size":
		s.MaxUniformSize, err = byteCount(value)
		if err == nil && s.MaxUniformSize == 0 {
			err = errors.New("a uniform buffer cannot be empty")
		}
	case "no-8bit-storage":
		return s.forbidNarrow(value, 1, &s.Storage8)
	case "no-16bit-storage":
		return s.forbidNarrow(value, 2, &s.Storage16)
	case "enable-feature-macros":
		s.features = append(s.features, strings.Split(value, ",")...)
	case "use-native-builtins":
		s.trusted = append(s.trusted, strings.Split(value, ",")...)
	}
	return err
}

func (s *Settings) forbidNarrow(places string, size int64, inBuffers *bool) error {
	for place := range strings.SplitSeq(places, ",") {
		switch choice, err := oneOf(place, "ssbo", "ubo", "pushconstant"); {
		case err != nil:
			return err
		case choice == 0:
			*inBuffers = false
		case choice == 1:
			s.NarrowNotUniform = append(s.NarrowNotUniform, size)
		default:
			s.NarrowNotPushed = append(s.NarrowNotPushed, size)
		}
	}
	return nil
}

// settle checks the flags against each other, and works out what they imply.
func (s *Settings) settle() (err error) {
	if s.NativeMaths {
		s.passedOn = append(s.passedOn, "-cl-fast-relaxed-math")
	}
	s.FrontEnd, err = options.ParseWords(s.passedOn)
	if err != nil {
		return err
	}
	switch {
	case s.FrontEnd.Check:
		return errors.New("-trefoil-check: checked mode needs the CPU device")
	case s.podPushed && s.podUniform:
		return errors.New("-pod-pushconstant and -pod-ubo contradict each other")
	case s.podPushed && !s.clustered:
		return errors.New("-pod-pushconstant needs -cluster-pod-kernel-args")
	case s.DeviceAddresses && s.AddressBits != 64:
		return errors.New("-physical-storage-buffers needs -arch=spirv64")
	case s.armNonUniform && s.uniformGroups:
		return errors.New("-cl-arm-non-uniform-work-group-size and -uniform-workgroup-size contradict each other")
	case s.podPushed:
		s.Pods = spirv.PodsPushed
	case s.podUniform:
		s.Pods = spirv.PodsInUniform
	}
	s.distrustDriver()
	s.Unclustered, s.NoWorkDim = !s.clustered, !s.workDim
	s.NonUniform = (s.FrontEnd.Version >= options.CL20 || s.armNonUniform) && !s.uniformGroups
	s.Storage8 = s.Storage8 && s.Int8
	return nil
}

// distrustDriver assumes no more of the driver's arithmetic than Vulkan promises, but for what the flags vouch for.
func (s *Settings) distrustDriver() {
	unfused, looseRoots := !slices.Contains(s.trusted, "fma"), !slices.Contains(s.trusted, "sqrt")
	s.UnfusedFloat, s.UnfusedDouble = unfused, unfused
	s.LooseFloatRoots, s.LooseDoubleRoots = looseRoots, looseRoots
	s.LooseDoubleQuotients = !slices.Contains(s.trusted, "divide")
	// These faults are lavapipe's, and a driver that fuses is another.
	s.FoldsZeros, s.LoopsLeak, s.MiscomparesLongs = unfused, unfused, unfused
}

// Language returns what programs may use.
func (s *Settings) Language() options.Target {
	t := options.Target{
		AddressBits: s.AddressBits, Images: s.images,
		Extensions: []string{
			"cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
			"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
		},
		Features: []string{"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_scope_device", "__opencl_c_generic_address_space"},
	}
	if s.images {
		t.Extensions = append(t.Extensions, "cl_khr_3d_image_writes")
		t.Features = append(t.Features, "__opencl_c_3d_image_writes", "__opencl_c_read_write_images")
	}
	if s.Version >= spv.Version(1, 3) {
		t.Extensions = append(t.Extensions, "cl_khr_subgroups", "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative")
		t.Features = append(t.Features, "__opencl_c_subgroups", "__opencl_c_work_group_collective_functions")
	}
	if s.features != nil {
		t.Features = slices.DeleteFunc(t.Features, func(name string) bool { return !slices.Contains(s.features, name) })
	}
	t.Features = append(t.Features, "__opencl_c_int64")
	if s.images {
		t.Features = append(t.Features, "__opencl_c_images")
	}
	if s.doubles {
		t.Extensions, t.Features = append(t.Extensions, "cl_khr_fp64"), append(t.Features, "__opencl_c_fp64")
	}
	return t
}
