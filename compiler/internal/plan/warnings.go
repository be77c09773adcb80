package plan

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/shape"
	"github.com/cindex-project/cindex/grammar"
)

func (x *Index) warnings() grammar.Diagnostics {
	found := slices.Concat(x.reachWarnings(), x.archiveWarnings())
	for i := range found {
		found[i] = found[i].AsWarning()
	}
	return slices.Concat(x.Filter.Warnings, found)
}

func (x *Index) reachWarnings() grammar.Diagnostics {
	filter := x.Filter
	var found grammar.Diagnostics
	for _, name := range x.Shape.Reach.Partial {
		found = append(found, filter.Where.ErrorAt(name, "no record has this name").Suggest(
			"Write a template as package:Module:Entity, a choice_fqn as package:Module:Entity:Choice, and a choice alone."))
	}
	switch {
	case x.Shape.Reach.Nothing && len(found) == 0:
		found = append(found, filter.ErrorAtKey("where", "`where` asks for two names at once, so it keeps no record").
			Suggest("Join them with `or`."))
	case x.Shape.Reach.Nothing, filter.Source == grammar.SourceTransactions:
	case !x.Shape.Reach.OnePerContract && !slices.Contains(filter.Allow, grammar.AllowSeveralRecords):
		found = append(found, filter.ErrorAtKey("where",
			"`where` can keep two records of one contract; the template's is stored, or else the view whose name sorts first").
			Suggest(`Name one template or interface with .template_fqn, or add .payload_type == "template".`))
	case x.Shape.Reach.Names == nil && !slices.Contains(filter.Allow, grammar.AllowFullScan):
		found = append(found, filter.ErrorAtKey("where", "`where` does not name what it reads, so every partition of PQS is scanned").
			Suggest("Name each template with .template_fqn, or each choice with .choice_fqn."))
	}
	return found
}

func (x *Index) archiveWarnings() grammar.Diagnostics {
	const advice = "On a create record its value depends on when the refresh runs. Query _archived_at_offset instead."
	if x.Filter.Source == grammar.SourceArchives {
		return nil
	}
	var found grammar.Diagnostics
	fields := x.Shape.WhereFields
	if i := slices.IndexFunc(fields, shape.DescribesArchive); i >= 0 {
		found = append(found, x.Filter.ErrorAtKey("where", "`where` reads .%s, which PQS sets when the contract is archived", fields[i]).
			Suggest(advice))
	}
	for n, column := range x.Program.Columns {
		if i := slices.IndexFunc(column.Fields, shape.DescribesArchive); i >= 0 {
			found = append(found, x.Filter.ErrorAtColumn(x.Filter.Columns[n].Name,
				"this column reads .%s, which PQS sets when the contract is archived", column.Fields[i]).Suggest(advice))
		}
	}
	return found
}
