package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func checkAlone(t *testing.T, path, want string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); err != nil || string(got) != want || len(entries) != files {
		t.Errorf("the file has %q, want %q; error %v; the directory has %v", got, want, err, entries)
	}
}

func TestKeepsLinksAndPermissions(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(Write(path, []byte("old")), os.Chmod(path, 0o600), os.Symlink("file", link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	checkAlone(t, path, "new", 2)
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	if err := errors.Join(os.Chmod(path, 0o400), Write(path, nil)); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a read-only file gave error %v", err)
	}
	checkAlone(t, path, "new", 2)
}

func TestFollowsALinkToAFileThatIsNotThereYet(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	if err := errors.Join(os.Symlink("file", link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	checkAlone(t, filepath.Join(dir, "file"), "new", 2)
}

func TestFailureHalfwayKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var limit syscall.Rlimit
	if err := errors.Join(Write(path, []byte("old")), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)); err != nil {
		t.Fatal(err)
	}
	const room = 1 << 20
	err := errors.Join(
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}),
		Write(path, make([]byte, 2*room)),
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if !errors.Is(err, syscall.EFBIG) {
		t.Errorf("got error %v", err)
	}
	checkAlone(t, path, "old", 1)
}
