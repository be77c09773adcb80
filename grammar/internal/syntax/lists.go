package syntax

import (
	"encoding/json"
	"regexp"
	"strings"
)

// List is the texts of a parameter that was bound among the choices of IN.
type List struct {
	Pos
	Texts []string
}

// listPattern is how a list is spelt as a parameter's value. The catalog has the same pattern.
var listPattern = regexp.MustCompile(`^\[ *("([^"\\\x00-\x1f]|\\["\\/])*" *(, *"([^"\\\x00-\x1f]|\\["\\/])*" *)*)?\]$`)

// ParseList returns the texts of a value that is a JSON array of strings.
func ParseList(value string) (texts []string, ok bool) {
	ok = listPattern.MatchString(value) && json.Unmarshal([]byte(value), &texts) == nil
	return texts, ok
}

// SpellList is the reverse of ParseList, for texts with no control character.
func SpellList(texts []string) string {
	escape := strings.NewReplacer(`"`, `\"`, `\`, `\\`)
	return "[" + strings.Join(mapped(texts, func(text string) string { return `"` + escape.Replace(text) + `"` }), ",") + "]"
}

// Choices lists the operands of a call of IN, and is nil for any other node.
func Choices(node Node) []Node {
	if call, ok := node.(*Call); ok && call.Name == "IN" && len(call.Args) == 1 {
		return Operands(call.Args[0], OpComma)
	}
	return nil
}

// SoleParameter gives the parameter that is all of a string, or nil. Among the choices of IN, it may stand for a list.
func SoleParameter(node Node) *Parameter {
	if template, ok := node.(*Template); ok && len(template.Values) == 1 && template.Texts[0]+template.Texts[1] == "" {
		parameter, _ := template.Values[0].(*Parameter)
		return parameter
	}
	return nil
}

// ParameterUses lists the parameters that stand where a list may, and those that stand where only text may.
func ParameterUses(tree Node) (lists, texts []string) {
	chosen := map[Node]bool{}
	Walk(tree, func(node Node) bool {
		for _, choice := range Choices(node) {
			if parameter := SoleParameter(choice); parameter != nil {
				chosen[choice], lists = true, append(lists, parameter.Name)
			}
		}
		if parameter, ok := node.(*Parameter); ok {
			texts = append(texts, parameter.Name)
		}
		return !chosen[node]
	})
	return lists, texts
}

func bindLists(node Node, values map[string]string) Node {
	node = rewrite(node, func(child Node) Node { return bindLists(child, values) })
	choices := Choices(node)
	for i, choice := range choices {
		if parameter := SoleParameter(choice); parameter != nil {
			texts, isList := ParseList(values[parameter.Name])
			if !isList {
				texts = []string{values[parameter.Name]}
			}
			choice = &List{parameter.Pos, texts}
		}
		call := node.(*Call)
		if i > 0 {
			choice = &Binary{choice.Position(), OpComma, call.Args[0], choice}
		}
		call.Args[0] = choice
	}
	return node
}
