package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
)

const grammarDir = "/usr/include/spirv/unified1/"

// The instruction sets, by the prefix of their names in Go.
var grammars = [][2]string{
	{"", "spirv.core.grammar.json"},
	{"GLSL", "extinst.glsl.std.450.grammar.json"},
	{"Reflect", "extinst.nonsemantic.clspvreflection.grammar.json"},
}

type grammar struct {
	Instructions []struct {
		Opname string
		Opcode int
	}
	OperandKinds []struct {
		Kind       string
		Enumerants []struct {
			Enumerant string
			Value     json.RawMessage
		}
	} `json:"operand_kinds"`
}

func declareSPIRV(names []string) (string, error) {
	values := map[string]string{}
	for _, set := range grammars {
		data, err := os.ReadFile(grammarDir + set[1])
		if err != nil {
			return "", err
		}
		var g grammar
		if err := json.Unmarshal(data, &g); err != nil {
			return "", fmt.Errorf("%s: %w", set[1], err)
		}
		for _, in := range g.Instructions {
			values[set[0]+in.Opname] = strconv.Itoa(in.Opcode)
		}
		for _, kind := range g.OperandKinds {
			for _, e := range kind.Enumerants {
				values[set[0]+kind.Kind+e.Enumerant] = strings.Trim(string(e.Value), `"`)
			}
		}
	}
	return constants("Opcodes and operands.", names, func(name string) string { return values[name] }), nil
}
