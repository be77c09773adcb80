package condition

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

func spell(c Condition) string {
	if c.Kind != All && c.Kind != Any {
		return fmt.Sprint(syntax.Print(c.Left), " ", c.Op, " ", syntax.Print(c.Right))
	}
	var parts []string
	for _, part := range c.Parts {
		parts = append(parts, spell(part))
	}
	return map[Kind]string{All: "all", Any: "any"}[c.Kind] + "(" + strings.Join(parts, ", ") + ")"
}

func TestNormalForm(t *testing.T) {
	for where, want := range map[string]string{
		`true`:                                   `all()`,
		`1 < .offset`:                            `.offset > 1`,
		`.offset < 1 | not`:                      `.offset >= 1`,
		`.offset < 1 | not | not`:                `.offset < 1`,
		`(.choice == "a" or .offset <= 2) | not`: `all(.choice != "a", .offset > 2)`,
		`(.choice == "a" and .choice != "b") | not`: `any(.choice != "a", .choice == "b")`,
	} {
		tree, problem := syntax.Parse(where)
		if problem != nil {
			t.Fatal(where, problem)
		}
		if got := spell(Of(tree)); got != want {
			t.Errorf("%s: %s, want %s", where, got, want)
		}
	}
}
