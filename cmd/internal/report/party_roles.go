package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// PartyRoles writes the roles that read as parties, then what is wrong with any.
func PartyRoles(w io.Writer, roles []runtime.PartyRole) error {
	if len(roles) == 0 {
		_, err := fmt.Fprintln(w, "no role reads as a party")
		return err
	}
	rows, notes := [][]string{{"ROLE", "SCHEMA", "SEES AS", "PARTIES"}}, ""
	for _, r := range roles {
		sees := "reader"
		if r.Observer {
			sees = "observer"
		} else if r.All {
			sees = "everyone"
		}
		rows = append(rows, []string{r.Role, r.Schema, sees, strings.Join(r.Parties, ", ")})
		if r.Trouble != "" {
			notes += fmt.Sprintf("\n%s: %s\n", r.Role, printable(r.Trouble))
		}
	}
	_, err := io.WriteString(w, table("", rows)+notes)
	return err
}
