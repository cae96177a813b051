package main

import (
	"os"
	"regexp"
	"strings"
)

const headerDir = "/usr/include/CL/"

var numericMacro = regexp.MustCompile(`(?m)^#define +CL_(\w+) +\(?(-?\d\w*(?: << \d+)?)\)?\s`)

func declareOpenCL(names []string) (string, error) {
	values := map[string]string{} // by name, in capitals and without underscores
	for _, header := range []string{"cl.h", "cl_ext.h"} {
		text, err := os.ReadFile(headerDir + header)
		if err != nil {
			return "", err
		}
		for _, match := range numericMacro.FindAllStringSubmatch(string(text), -1) {
			values[strings.ReplaceAll(match[1], "_", "")] = match[2]
		}
	}
	return constants("Queries and their answers.", names, func(name string) string { return values[strings.ToUpper(name)] }), nil
}
