package main

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"
)

func TestProgressShowsOnlyLongStagesAndLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		root := &cobra.Command{Run: func(cmd *cobra.Command, _ []string) {
			beginStage(cmd, "building")
			time.Sleep(900 * time.Millisecond)
			beginStage(cmd, "running")
			time.Sleep(1200 * time.Millisecond)
			cmd.Println("result")
			beginStage(cmd, "saving")
			time.Sleep(1200 * time.Millisecond)
		}}
		root.SetArgs([]string{})
		root.SetOut(&terminal)
		root.SetErr(&terminal)
		stop := showProgress(root)
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		stop()
		want := regexp.MustCompile(`^(\rrunning: 1 s)+\r {12,}\rresult\n(\rsaving: 1 s)+\r {11,}\r$`)
		if !want.MatchString(terminal.String()) {
			t.Errorf("the terminal got %q", terminal.String())
		}
	})
}
