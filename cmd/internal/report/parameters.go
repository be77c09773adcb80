package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// Parameters prints a table of the stored values, and then each configured one that is not stored.
func Parameters(w io.Writer, parameters []runtime.Parameter) error {
	if len(parameters) == 0 {
		_, err := fmt.Fprintln(w, "no installed index takes a parameter")
		return err
	}
	rows := [][]string{{"NAME", "STATE", "VALUE", "INDEXES"}}
	var notes strings.Builder
	for _, p := range parameters {
		value := "-"
		if p.Value != nil {
			value = *p.Value
		}
		rows = append(rows, []string{p.Name, string(p.State), value, cmp.Or(strings.Join(p.Indexes, ", "), "-")})
		if p.State == runtime.ParameterDiffers || p.State == runtime.ParameterPending {
			fmt.Fprintf(&notes, "\n%s: the configuration gives %s\n", p.Name, printable(*p.Configured))
		}
	}
	_, err := io.WriteString(w, table("", rows)+notes.String())
	return err
}
