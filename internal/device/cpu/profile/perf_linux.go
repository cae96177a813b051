package profile

// This file writes perf's two formats. The jitdump is specified in Linux's sources,
// in tools/perf/Documentation/jitdump-specification.txt. The map is lines of text.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/sys/unix"
)

// Add records code, which must not have run yet. The map cannot say that an address has changed
// hands, so no other code may ever take this code's place. An error is returned once for each file.
func (p *Perf) Add(code Code) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count++
	symbol := fmt.Appendf(nil, "%x %x %s\n", code.Address, len(code.Text), printable(code.Name))
	// The lines must come before the code that they describe.
	records := append(debugInfo(code), codeLoad(code, p.count)...)
	return errors.Join(p.symbols.write(p.openMap, symbol), p.dump.write(p.createDump, records))
}

// printable keeps a name, which a program may choose, from ending its line or its string.
func printable(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return '?'
		}
		return c
	}, name)
}

// openMap appends, since another compiler in the process, such as a JVM, may write the same file.
// Its name can be guessed and anyone can write to /tmp, so it is refused unless it is plainly ours:
// a link could lead to any file of this user's, and opening a pipe could wait for ever.
func (p *Perf) openMap() (*os.File, error) {
	name := filepath.Join(p.MapFolder, fmt.Sprintf("perf-%d.map", os.Getpid()))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		if stat := info.Sys().(*syscall.Stat_t); info.Mode().IsRegular() && int(stat.Uid) == os.Geteuid() && stat.Nlink == 1 {
			return file, nil
		}
		err = fmt.Errorf("%s is not a plain file of this user's, with one name", name)
	}
	return nil, errors.Join(err, file.Close())
}

// createDump makes a private folder, since perf inject will write files of its own beside the dump.
func (p *Perf) createDump() (*os.File, error) {
	folder, err := os.MkdirTemp(p.DumpFolder, "trefoil-perf-")
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(folder, fmt.Sprintf("jit-%d.dump", os.Getpid())), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(dumpHeader()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	// An executable mapping is how perf finds the file. It is kept, for a perf that attaches later.
	if _, err := unix.Mmap(int(file.Fd()), 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot map %s as code: %w", file.Name(), err), file.Close())
	}
	return file, nil
}

// The jitdump's constants.
const (
	dumpMagic        = 0x4a695444
	dumpVersion      = 1
	dumpHeaderSize   = 40
	recordHeaderSize = 16

	recordCodeLoad  = 0
	recordDebugInfo = 2
)

// elfMachines has ELF's e_machine for each GOARCH.
var elfMachines = map[string]uint32{"amd64": 62, "arm64": 183}

// fields builds a part of the jitdump.
type fields []byte

func (f fields) u32(n uint32) fields  { return binary.NativeEndian.AppendUint32(f, n) }
func (f fields) u64(n uint64) fields  { return binary.NativeEndian.AppendUint64(f, n) }
func (f fields) text(s string) fields { return append(append(f, printable(s)...), 0) }

// now reads the clock that perf record -k mono stamps its samples with.
func now() uint64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // every Linux has that clock
	return uint64(t.Nano())
}

func dumpHeader() fields {
	const padding, flags = 0, 0
	return fields{}.u32(dumpMagic).u32(dumpVersion).u32(dumpHeaderSize).u32(elfMachines[runtime.GOARCH]).
		u32(padding).u32(uint32(os.Getpid())).u64(now()).u64(flags)
}

func record(kind uint32, body fields) fields {
	return append(fields{}.u32(kind).u32(uint32(recordHeaderSize+len(body))).u64(now()), body...)
}

func codeLoad(code Code, index uint64) fields {
	pid, address := uint32(os.Getpid()), uint64(code.Address)
	// Any thread may run the code, so it is filed under the first, whose id is the process's.
	body := fields{}.u32(pid).u32(pid).u64(address).u64(address).u64(uint64(len(code.Text))).u64(index).text(code.Name)
	return record(recordCodeLoad, append(body, code.Text...))
}

func debugInfo(code Code) fields {
	if len(code.Lines) == 0 {
		return nil
	}
	body := fields{}.u64(uint64(code.Address)).u64(uint64(len(code.Lines) + 1))
	add := func(offset int, line Line) {
		const column = 0
		body = body.u64(uint64(code.Address) + uint64(offset)).u32(uint32(line.Number)).u32(column).text(line.File)
	}
	for _, line := range code.Lines {
		add(line.Offset, line)
	}
	// perf ends its table of lines at the last entry, which would leave the last line with no code.
	add(len(code.Text), code.Lines[len(code.Lines)-1])
	return record(recordDebugInfo, body)
}
