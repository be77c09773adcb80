package read

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/grammar"
)

func TestInfer(t *testing.T) {
	const a, b = `.template_fqn == "p:M:A"`, `.template_fqn == "p:M:B"`
	lifecycle, exercises := grammar.SourceLifecycle, grammar.SourceExercises
	for _, c := range []struct {
		source grammar.Source
		where  string
		want   Reach
	}{
		{lifecycle, `true`, Reach{}},
		{lifecycle, a + ` and .payload.x == 1`, Reach{Names: []string{"p:M:A"}, OnePerContract: true}},
		{lifecycle, `"p:M:B" == .template_fqn or ` + a, Reach{Names: []string{"p:M:A", "p:M:B"}}},
		{lifecycle, `(` + a + ` or ` + b + `) and .payload_type == "template"`, Reach{Names: []string{"p:M:A", "p:M:B"}, OnePerContract: true}},
		{lifecycle, a + ` or .payload.x == 1`, Reach{}},
		{lifecycle, a + ` | not`, Reach{}},
		{lifecycle, `.template_fqn != "p:M:A" or .payload.x == 1 | not`, Reach{Names: []string{"p:M:A"}, OnePerContract: true}},
		{lifecycle, a + ` and ` + b, Reach{Nothing: true, OnePerContract: true}},
		{exercises, a, Reach{OnePerContract: true}},
		{exercises, `.choice == "X"`, Reach{OnePerContract: true}},
		{
			exercises, `(` + a + ` or ` + b + `) and (.choice == "X" or .choice_fqn == "p:M:A:Y")`,
			Reach{Names: []string{"p:M:A:X", "p:M:A:Y", "p:M:B:X"}, OnePerContract: true},
		},
	} {
		where, err := grammar.ParseWhere(c.source, c.where)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, Infer(c.source, where.Tree)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.where, diff)
		}
	}
}

func TestShortNamesAreNeverPassedToPQS(t *testing.T) {
	where, err := grammar.ParseWhere(grammar.SourceLifecycle, `.template_fqn == "Holding" or .template_fqn == "p:M:A"`)
	if err != nil {
		t.Fatal(err)
	}
	reach := Infer(grammar.SourceLifecycle, where.Tree)
	if !cmp.Equal(reach.Names, []string{"p:M:A"}) || len(reach.Partial) != 1 {
		t.Errorf("got %+v", reach)
	}
}
