package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/runtime"
)

func TestTableAlignsAndQuotes(t *testing.T) {
	got := table("  ", [][]string{{"NAME", "NOTE"}, {"é", "a\tb\n\x1b[2J"}, {"longer", ""}})
	want := "  NAME    NOTE\n" + `  é       "a\tb\n\x1b[2J"` + "\n  longer\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNumbersAndDurations(t *testing.T) {
	got := []string{Number(nil), Number(new(int64(-7))), duration(nil), duration(new(0.4)), duration(new(89.5))}
	if want := []string{"-", "-7", "-", "0s", "1m30s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParametersShowAConfiguredValueThatIsNotStored(t *testing.T) {
	var out strings.Builder
	err := Parameters(&out, []runtime.Parameter{
		{Name: "A", Value: new("old"), Configured: new("new"), State: runtime.ParameterDiffers, Indexes: []string{"x", "y"}},
		{Name: "B", Configured: new("spare"), State: runtime.ParameterUnused},
	})
	want := "NAME  STATE    VALUE  INDEXES\nA     differs  old    x, y\nB     unused   -      -\n\nA: the configuration gives new\n"
	if err != nil || out.String() != want {
		t.Errorf("%v\n%s", err, &out)
	}
}
