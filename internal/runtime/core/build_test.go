package core

import (
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/front/clc"
)

func TestExactDivisionIsRefusedWhereItIsNotOffered(t *testing.T) {
	const option = "-cl-fp32-correctly-rounded-divide-sqrt"
	c, _ := newQueues(0, hostBackend{})
	err := sure(c.NewProgram(clc.Source{Text: "kernel void k() {}"})).Build(nil, option)
	if CodeOf(err) != BuildProgramFailure || !strings.Contains(err.Error(), option) {
		t.Errorf("got %v, want a failed build that names the option", err)
	}
}
