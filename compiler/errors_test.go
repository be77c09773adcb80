package compiler_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
)

// compileTwo compiles the filter ious, with further keys and tables, beside a filter pays that has the rollup paid.
func compileTwo(t *testing.T, keys, tables string) error {
	t.Helper()
	const head = "version = 2\nsource = 'creates'\nwhere = '.template_fqn == \"app:Main:Iou\"'\n"
	const columns = "[select]\nowner = 'party(.payload.owner)'\namount = 'decimal(.payload.amount)'\nat = 'time(.payload.at)'\nmeta = '.payload.meta'\n"
	folder := t.TempDir()
	for name, rest := range map[string]string{
		"ious": keys + "\n" + columns + tables,
		"pays": columns + "[rollups.paid]\ngroup_by = ['owner']\nvalues = { n = 'count()' }\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name+".toml"), []byte("name = '"+name+"'\n"+head+rest), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	filters, err := grammar.Load(folder)
	if err == nil {
		_, err = compiler.Compile(filters)
	}
	return err
}

func TestFormat2Errors(t *testing.T) {
	t.Parallel()
	const (
		rollup   = "[rollups.r]\n"
		counting = rollup + "values = { n = 'count()' }\n"
		relation = "[relations.r]\nto = 'pays'\n"
	)
	for _, c := range []struct{ name, keys, tables, want string }{
		{"unknown index column", "indexes = [['owner', 'amuont']]", "", `ious has no column "amuont"`},
		{"index on jsonb", "indexes = [['meta']]", "", `"meta" is jsonb`},
		{"index on a column of contracts", "indexes = [['_archived_at_offset']]", "", `no column "_archived_at_offset"`},
		{"unknown group", "", counting + "group_by = ['onwer']", `no column "onwer"`},
		{"unknown input", "", rollup + "values = { n = 'sum(amuont)' }", `no column "amuont"`},
		{"sum of text", "", rollup + "values = { n = 'sum(owner)' }", `"owner" is text`},
		{"avg of time", "", rollup + "values = { n = 'avg(at)' }", `"at" is timestamptz`},
		{"min of jsonb", "", rollup + "values = { n = 'min(meta)' }", `"meta" is jsonb`},
		{"unknown bucket", "", counting + "bucket = { column = 'when', every = '1h' }", `no column "when"`},
		{"bucket of numbers", "", counting + "bucket = { column = 'amount', every = '1h' }", `"amount" is numeric`},
		{"bucket that is a group", "", counting + "group_by = ['at']\nbucket = { column = 'at', every = '1h' }", `"at"`},
		{"value named as a group", "", rollup + "group_by = ['owner']\nvalues = { owner = 'count()' }", `"owner"`},
		{"value with a reserved name", "", rollup + "values = { _generation = 'count()' }", "_generation"},
		{"values held under one name", "", rollup + "values = { xmin = 'count()', xmin_ = 'count()' }", `two columns named "xmin_"`},
		{"unknown visible_to", "", counting + "group_by = ['owner']\nvisible_to = 'onwer'", `"onwer"`},
		{"visible_to outside the groups", "", counting + "visible_to = 'owner'", "not a group"},
		{"visible_to a number", "", counting + "group_by = ['amount']\nvisible_to = 'amount'", `"amount" is numeric`},
		{"rollup named as its index", "", "[rollups.ious]\nvalues = { n = 'count()' }", "the name ious is taken"},
		{"rollup named as another index", "", "[rollups.pays]\nvalues = { n = 'count()' }", "the name pays is taken"},
		{"rollup named as another rollup", "", "[rollups.paid]\nvalues = { n = 'count()' }", "the name paid is taken"},
		{"unknown target", "", "[relations.r]\nto = 'pais'\non = { owner = 'owner' }", "no index or rollup is named pais"},
		{"unknown own key", "", relation + "on = { onwer = 'owner' }", `ious has no column "onwer"`},
		{"unknown target key", "", relation + "on = { owner = 'onwer' }", `pays has no column "onwer"`},
		{"key that a rollup lacks", "", "[relations.r]\nto = 'paid'\non = { amount = 'amount' }", `paid has no column "amount"`},
		{"keys of two types", "", relation + "on = { owner = 'amount' }", `"owner" is text, and "amount" of pays is numeric`},
		{"jsonb key", "", relation + "on = { meta = 'meta' }", `"meta" is jsonb`},
		{"relation named as a column", "", "[relations.owner]\nto = 'pays'\non = { owner = 'owner' }", "has the name of a column"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			err := compileTwo(t, c.keys, c.tables)
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "ious.toml") {
				t.Errorf("got %v, want an error about ious.toml with %s", err, c.want)
			}
		})
	}
}
