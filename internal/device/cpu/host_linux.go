package cpu

import (
	"bytes"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// usableCores counts the cores that the affinity mask and the cgroup quota allow.
func usableCores() int {
	cores := runtime.NumCPU()
	for _, dir := range cgroupDirs("cpu") {
		limits := readNumbers(dir + "/cpu.max")
		if len(limits) < 2 {
			limits = append(readNumbers(dir+"/cpu.cfs_quota_us"), readNumbers(dir+"/cpu.cfs_period_us")...)
		}
		if len(limits) == 2 && limits[1] > 0 {
			cores = min(cores, int((limits[0]+limits[1]-1)/limits[1]))
		}
	}
	return max(cores, 1)
}

// cgroupDirs returns the folders of the process's cgroup and its ancestors,
// for a controller of version 1 or for version 2.
func cgroupDirs(controller string) []string {
	text, _ := os.ReadFile("/proc/self/cgroup") // no cgroups, no limits
	var dirs []string
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 || fields[1] != "" && !strings.Contains(","+fields[1]+",", ","+controller+",") {
			continue
		}
		for group := fields[2]; ; group = path.Dir(group) {
			dirs = append(dirs, path.Join("/sys/fs/cgroup", fields[1], group))
			if group == path.Dir(group) {
				break
			}
		}
	}
	return dirs
}

// readNumbers returns the numbers that a file starts with; none if it is missing.
func readNumbers(name string) (numbers []uint64) {
	text, _ := os.ReadFile(name)
	for word := range bytes.FieldsSeq(text) {
		n, err := strconv.ParseUint(string(bytes.TrimSuffix(word, []byte("K"))), 10, 64)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func identify() processor {
	p := processor{name: "CPU", clockMHz: 1000, cacheSize: 1 << 20, memory: 4 << 30}
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		p.memory = uint64(info.Totalram) * uint64(info.Unit) //nolint:unconvert // narrower on 32-bit systems
	}
	for _, dir := range cgroupDirs("memory") {
		for _, limit := range append(readNumbers(dir+"/memory.max"), readNumbers(dir+"/memory.limit_in_bytes")...) {
			p.memory = min(p.memory, limit)
		}
	}
	for _, level := range [...]string{"3", "2"} {
		if kib := readNumbers("/sys/devices/system/cpu/cpu0/cache/index" + level + "/size"); len(kib) > 0 {
			p.cacheSize = kib[0] << 10
			break
		}
	}
	for line := range strings.Lines(firstProcessor()) {
		key, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
		case "vendor_id":
			p.isAMD = value == "AuthenticAMD"
		case "model name":
			p.name = value
		case "cpu MHz":
			if mhz, err := strconv.ParseFloat(value, 64); err == nil {
				p.clockMHz = int(mhz)
			}
		}
	}
	return p
}

// firstProcessor reads only the start of /proc/cpuinfo: the whole takes
// milliseconds on a large machine.
func firstProcessor() string {
	fd, err := unix.Open("/proc/cpuinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = unix.Close(fd) }()
	text := make([]byte, 512)
	n, _ := unix.Read(fd, text)
	return string(text[:max(n, 0)])
}
