package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/trefoil/trefoil/cl"
	_ "github.com/trefoil/trefoil/cl/system"
	_ "github.com/trefoil/trefoil/cl/vulkan"
)

func newDevicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "devices",
		Short:             "List Trefoil's devices and those of the installed OpenCL drivers",
		Args:              needArgs(cobra.NoArgs),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return listDevices(cmd) },
	}
}

// allDevices returns the devices in the order of their numbers, and why any are missing.
func allDevices() ([]*cl.Device, error) {
	platforms, problems := cl.Platforms()
	var devices []*cl.Device
	for _, p := range platforms {
		found, err := p.Devices()
		devices, problems = append(devices, found...), errors.Join(problems, err)
	}
	return devices, problems
}

func listDevices(cmd *cobra.Command) error {
	devices, problems := allDevices()
	if len(devices) == 0 {
		return errors.Join(errors.New("there are no devices"), problems)
	}
	lines := "#\tPLATFORM\tTYPE\tUNITS\tMEMORY\tNAME\n"
	for i, d := range devices {
		lines += fmt.Sprintf("%d\t%s\t%s\t%d\t%.1f GiB\t%s\n", i, d.Platform, d.Type, d.ComputeUnits, float64(d.GlobalMemory)/(1<<30), d)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	_, err := table.Write([]byte(lines))
	err = errors.Join(err, table.Flush())
	if problems != nil {
		for line := range strings.Lines(problems.Error()) {
			remark(cmd, "not available: %s", strings.TrimPrefix(strings.TrimSpace(line), "cl: "))
		}
	}
	return err
}

// findDevice returns the device that --device names.
func findDevice(name string) (*cl.Device, error) {
	if name == "fastest" {
		return cl.Fastest()
	}
	devices, problems := allDevices()
	number, err := strconv.Atoi(name)
	for i, d := range devices {
		if err == nil && i == number || strings.EqualFold(name, d.Type.String()) {
			return d, nil
		}
	}
	for _, d := range devices {
		if err != nil && strings.Contains(strings.ToLower(d.Platform.Name+" "+d.Name), strings.ToLower(name)) {
			return d, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("no device matches %q; 'trefoil devices' lists them", name), problems)
}
