package cpu

import (
	"os"
	"regexp"
	"runtime"
	"testing"
)

func TestTheHostIsDescribedAsLinuxDescribesIt(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("/proc/cpuinfo has other fields here")
	}
	text, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		t.Fatal(err)
	}
	field := func(name string) string {
		return string(regexp.MustCompile(name + `\s*: (.*\S)`).FindSubmatch(text)[1])
	}
	p := host()
	if p.name != field("model name") || p.isAMD != (field("vendor_id") == "AuthenticAMD") {
		t.Errorf("got %+v for %s of %s", p, field("model name"), field("vendor_id"))
	}
	if clockMHz() == 0 {
		t.Errorf("the clock of %s MHz was not found", field("cpu MHz"))
	}
}
