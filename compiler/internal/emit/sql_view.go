package emit

import (
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

const scriptFunction = `%s
--
%s
--
-- The function below gives the statements that make one generation of it. They are filled in with the generation's
-- name and number, and with the query and its parts, which then read the versions of the inputs that the database has.
CREATE OR REPLACE FUNCTION %s() RETURNS text LANGUAGE sql IMMUTABLE RETURN $script$
%s$script$;
`

// View returns the entry of a SQL view, with its definition and the names of its objects, and the statement that installs it.
func View(entry catalog.Entry) catalog.Compiled {
	s := shape.ViewOf(entry)
	entry.View = new(*entry.View)
	entry.Definition, entry.Layout, entry.View.Suffixes = plan.ViewDefinition(entry), catalog.Layout, s.Suffixes()
	entry.Objects, entry.DatabaseIndexes = catalog.Objects{Script: entry.Definition + "_script"}, []catalog.DatabaseIndex{}
	for _, names := range entry.Indexes {
		if len(names) < len(entry.Shape.Order) && slices.Equal(names, entry.Shape.Order[:len(names)]) {
			continue
		}
		entry.DatabaseIndexes = append(entry.DatabaseIndexes, viewIndex(s.All.Named(names)))
	}
	text := fmt.Sprintf(scriptFunction, sql.Comment("The query of view "+entry.Name+":"), sql.Comment(entry.View.Query), sql.PrintExpr(object(entry.Objects.Script)), s.Script())
	return catalog.Compiled{Entry: entry, SQL: text}
}

func viewIndex(columns shape.Columns) catalog.DatabaseIndex {
	index := catalog.DatabaseIndex{Keys: "(" + columns.Each("@") + ")", Substitutes: []string{columns[:1].Each("(@)")}}
	if columns[0].Type == "text" {
		index.Substitutes[0] = "USING spgist " + index.Substitutes[0]
	}
	return index
}
