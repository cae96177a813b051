package main

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"go/token"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const vulkanRegistry = "/usr/share/vulkan/registry/vk.xml"

// declarator is a member of a struct, or a command's parameter or prototype.
type declarator struct {
	API  string `xml:"api,attr"`
	Type string `xml:"type"`
	Name string `xml:"name"`
	Enum string `xml:"enum"`
	Text string `xml:",chardata"`
}

type vulkanType struct {
	declarator
	Category string       `xml:"category,attr"`
	NameAttr string       `xml:"name,attr"`
	Alias    string       `xml:"alias,attr"`
	Members  []declarator `xml:"member"`
}

type vulkanEnum struct {
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
	Bit       string `xml:"bitpos,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Direction string `xml:"dir,attr"`
}

type vulkanCommand struct {
	Proto  declarator   `xml:"proto"`
	Params []declarator `xml:"param"`
}

type registry struct {
	Types      []vulkanType    `xml:"types>type"`
	Enums      []vulkanEnum    `xml:"enums>enum"`
	Promoted   []vulkanEnum    `xml:"feature>require>enum"`
	Commands   []vulkanCommand `xml:"commands>command"`
	Extensions []struct {
		Number int          `xml:"number,attr"`
		Enums  []vulkanEnum `xml:"require>enum"`
	} `xml:"extensions>extension"`
}

var cTypes = map[string]string{
	"char": "byte", "uint8_t": "uint8", "int32_t": "int32", "uint32_t": "uint32", "int64_t": "int64",
	"uint64_t": "uint64", "size_t": "uintptr", "float": "float32", "VkResult": "Result",
}

type vulkanWriter struct {
	types     map[string]vulkanType
	constants map[string]string // by folded name
	declared  map[string]string // by Go name
}

// fold makes VK_QUEUE_COMPUTE_BIT and QueueComputeBit one name.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "VK_"), "_", ""))
}

func declareVulkan(names []string) (string, error) {
	data, err := os.ReadFile(vulkanRegistry)
	if err != nil {
		return "", err
	}
	var r registry
	if err := xml.Unmarshal(data, &r); err != nil {
		return "", err
	}
	w := vulkanWriter{types: map[string]vulkanType{}, constants: map[string]string{}, declared: map[string]string{}}
	for _, t := range r.Types {
		w.types[cmp.Or(t.NameAttr, t.Name)] = t
	}
	w.addConstants(append(r.Enums, r.Promoted...), 0)
	for _, e := range r.Extensions {
		w.addConstants(e.Enums, e.Number)
	}
	var constants, functions, commands strings.Builder
	count := 0
	for _, name := range names {
		if i := slices.IndexFunc(r.Commands, func(c vulkanCommand) bool { return c.Proto.Name == "vk"+name }); i >= 0 {
			functions.WriteString(w.function(r.Commands[i], count))
			fmt.Fprintf(&commands, "{name: \"vk%s\"},\n", name)
			count++
		} else if _, ok := w.types["Vk"+name]; ok {
			w.goType("Vk" + name)
		} else if value, ok := w.constants[fold(name)]; ok {
			fmt.Fprintf(&constants, "%s = %s\n", name, value)
		}
	}
	text := "import (\n\"unsafe\"\n\n\"github.com/ebitengine/purego\"\n)\n\nconst (\n" + constants.String() + ")\n\n"
	for _, name := range slices.Sorted(maps.Keys(w.declared)) {
		text += "type " + name + " " + w.declared[name] + "\n\n"
	}
	return text + "var commands = [...]command{\n" + commands.String() + "}\n\n" + functions.String(), nil
}

func (w *vulkanWriter) addConstants(enums []vulkanEnum, extension int) {
	const firstExtended, perExtension = 1000000000, 1000
	literals := strings.NewReplacer("(~0U)", "1<<32 - 1", "(~0ULL)", "1<<64 - 1")
	for _, e := range enums {
		switch {
		case e.Value != "":
			w.constants[fold(e.Name)] = literals.Replace(e.Value)
		case e.Bit != "":
			w.constants[fold(e.Name)] = "1 << " + e.Bit
		case e.Offset != nil:
			w.constants[fold(e.Name)] = e.Direction + strconv.Itoa(firstExtended+(cmp.Or(e.Extension, extension)-1)*perExtension+*e.Offset)
		}
	}
}

// goType returns the Go spelling of a C type, declaring it if need be.
func (w *vulkanWriter) goType(name string) string {
	t, short := w.types[name], strings.TrimPrefix(name, "Vk")
	switch {
	case cTypes[name] != "":
		return cTypes[name]
	case t.Alias != "":
		return w.goType(t.Alias)
	case t.Category == "enum":
		return "uint32"
	case t.Category == "handle":
		w.declared[short] = "uintptr"
	case t.Category != "struct":
		return w.goType(t.Type)
	case w.declared[short] == "":
		body := "struct {\n"
		for _, m := range t.Members {
			if m.API != "vulkansc" {
				body += strings.ToUpper(m.Name[:1]) + m.Name[1:] + " " + w.typeOf(m) + "\n"
			}
		}
		w.declared[short] = body + "}"
	}
	return short
}

var arrayLength = regexp.MustCompile(`\[\d*\]`)

func (w *vulkanWriter) typeOf(d declarator) string {
	stars := strings.Repeat("*", strings.Count(d.Text, "*"))
	if d.Type == "void" || d.Type == "VkAllocationCallbacks" {
		return stars[1:] + "unsafe.Pointer"
	}
	array := arrayLength.FindString(d.Text)
	if d.Enum != "" {
		array = "[" + w.constants[fold(d.Enum)] + "]"
	}
	return array + stars + w.goType(d.Type)
}

func (w *vulkanWriter) function(c vulkanCommand, index int) string {
	var params []string
	call := fmt.Sprintf("purego.SyscallN(commands[%d].address", index)
	for _, p := range c.Params {
		name, t := p.Name, w.typeOf(p)
		if token.IsKeyword(name) {
			name += "_"
		}
		switch {
		case p.API == "vulkansc":
			continue
		case p.Type == "VkAllocationCallbacks":
			call += ", 0"
			continue
		case t[0] == '*':
			call += ", uintptr(unsafe.Pointer(" + name + "))"
		default:
			call += ", uintptr(" + name + ")"
		}
		params = append(params, name+" "+t)
	}
	head := "func " + c.Proto.Name[2:] + "(" + strings.Join(params, ", ") + ") "
	if c.Proto.Type == "void" {
		return head + "{\n" + call + ")\n}\n\n"
	}
	result := w.goType(c.Proto.Type)
	return head + result + " {\nr, _, _ := " + call + ")\nreturn " + result + "(r)\n}\n\n"
}
