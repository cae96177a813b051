package cpu

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("TREFOIL_DEBUG", os.Getenv("TREFOIL_DEBUG")+",strict"); err != nil {
		panic(err)
	}
	m.Run()
}
