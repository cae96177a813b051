package profile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newPerf(t *testing.T) (p *Perf, mapName string) {
	p = &Perf{MapFolder: t.TempDir(), DumpFolder: t.TempDir()}
	return p, filepath.Join(p.MapFolder, fmt.Sprintf("perf-%d.map", os.Getpid()))
}

func (p *Perf) dumpName(t *testing.T) string {
	names := must(filepath.Glob(fmt.Sprintf("%s/*/jit-%d.dump", p.DumpFolder, os.Getpid())))
	if len(names) != 1 {
		t.Fatalf("the dumps are %q", names)
	}
	return names[0]
}

// readDump lists a jitdump's records, with the structs of the specification.
func readDump(t *testing.T, name string, earliest uint64) (records []string) {
	in := bytes.NewBuffer(must(os.ReadFile(name)))
	read := func(from *bytes.Buffer, into any) {
		if err := binary.Read(from, binary.NativeEndian, into); err != nil {
			t.Fatal(err)
		}
	}
	text := func(from *bytes.Buffer) string { return strings.TrimSuffix(must(from.ReadString(0)), "\x00") }
	var header struct {
		Magic, Version, Size, Machine, _, Process uint32
		Time, Flags                               uint64
	}
	read(in, &header)
	if header.Magic != 'J'<<24|'i'<<16|'T'<<8|'D' || header.Version != 1 || int(header.Size) != binary.Size(header) ||
		header.Machine == 0 || int(header.Process) != os.Getpid() || header.Flags != 0 {
		t.Errorf("the header is %+v", header)
	}
	for in.Len() > 0 {
		var head struct {
			Kind, Size uint32
			Time       uint64
		}
		read(in, &head)
		if head.Time < earliest || head.Time > now() {
			t.Errorf("the time %d is not of the monotonic clock", head.Time)
		}
		body := bytes.NewBuffer(in.Next(int(head.Size) - binary.Size(head)))
		if head.Kind == 0 {
			var load struct {
				Process, Thread               uint32
				Mapped, Address, Size, Number uint64
			}
			read(body, &load)
			records = append(records, fmt.Sprintf("code %d at %x=%x, %d bytes: %s %x", load.Number, load.Mapped, load.Address, load.Size, text(body), body.Bytes()))
			continue
		}
		var lines struct{ Address, Count uint64 }
		read(body, &lines)
		record := fmt.Sprintf("record %d for %x:", head.Kind, lines.Address)
		for range lines.Count {
			var entry struct {
				Address      uint64
				Line, Column uint32
			}
			read(body, &entry)
			record += fmt.Sprintf(" %x=%s:%d", entry.Address, text(body), entry.Line)
		}
		records = append(records, record+body.String())
	}
	return records
}

func TestBothFilesDescribeTheCode(t *testing.T) {
	p, mapName := newPerf(t)
	if err := os.WriteFile(mapName, []byte("10 4 another compiler's\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	start := now()
	for _, code := range []Code{
		{"saxpy", 0x7000, []byte{1, 2, 3, 4}, []Line{{0, "a.cl", 7}, {3, "b\x00.h", 2}}},
		{"two\nlines", 0x8000, bytes.Repeat([]byte{5}, 16), nil},
	} {
		if err := p.Add(code); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := string(must(os.ReadFile(mapName))), "10 4 another compiler's\n7000 4 saxpy\n8000 10 two?lines\n"; got != want {
		t.Errorf("the map is %q, want %q", got, want)
	}
	dump := p.dumpName(t)
	if diff := cmp.Diff([]string{
		"record 2 for 7000: 7000=a.cl:7 7003=b?.h:2 7004=b?.h:2",
		"code 1 at 7000=7000, 4 bytes: saxpy 01020304",
		"code 2 at 8000=8000, 16 bytes: two?lines " + strings.Repeat("05", 16),
	}, readDump(t, dump, start)); diff != "" {
		t.Errorf("the dump (-want +got):\n%s", diff)
	}
	isMapped := false
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
		isMapped = isMapped || strings.Contains(line, " r-xp ") && strings.Contains(line, dump)
	}
	if !isMapped {
		t.Error("the dump is not mapped as code, so perf would not find it")
	}
}

func TestTheFilesArePrivate(t *testing.T) {
	p, mapName := newPerf(t)
	if err := p.Add(Code{Name: "k"}); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{mapName, p.dumpName(t), filepath.Dir(p.dumpName(t))} {
		if mode := must(os.Stat(name)).Mode(); mode.Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", name, mode)
		}
	}
}

func TestAMapThatIsNotPlainlyOursIsLeftAlone(t *testing.T) {
	plants := map[string]func(other, name string) error{
		"a symbolic link": os.Symlink,
		"a hard link":     os.Link,
		"a pipe":          func(_, name string) error { return unix.Mkfifo(name, 0o600) },
	}
	if os.Geteuid() == 0 { // no one else can give a file away
		plants["another user's file"] = func(_, name string) error {
			must(0, os.WriteFile(name, nil, 0o666))
			return os.Chown(name, 1, 1)
		}
	}
	for kind, plant := range plants {
		p, mapName := newPerf(t)
		other := filepath.Join(p.MapFolder, "other")
		must(0, os.WriteFile(other, nil, 0o600))
		must(0, plant(other, mapName))
		if first, second := p.Add(Code{Name: "k"}), p.Add(Code{Name: "l"}); first == nil || second != nil {
			t.Errorf("%s: the errors are %v and %v, want only a first", kind, first, second)
		}
		if must(os.Stat(mapName)).Size() != 0 {
			t.Errorf("%s was written", kind)
		}
		if records := readDump(t, p.dumpName(t), 0); len(records) != 2 {
			t.Errorf("%s: the dump has only %q", kind, records)
		}
	}
}
