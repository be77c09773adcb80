package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// spelt compiles words such as "b:x<a", which is the filter b with the column x and renamed_from = "a". "-a" is --remove a.
func spelt(t *testing.T, words string) (indexes []catalog.Compiled, remove []string) {
	t.Helper()
	var texts []string
	for word := range strings.FieldsSeq(words) {
		if name, removed := strings.CutPrefix(word, "-"); removed {
			remove = append(remove, name)
			continue
		}
		word, from, renamed := strings.Cut(word, "<")
		name, column, _ := strings.Cut(word, ":")
		text := filter(name, column, "")
		if renamed {
			text = "renamed_from = '" + from + "'\n" + text
		}
		texts = append(texts, text)
	}
	return compile(t, texts...), remove
}

// lineages spells each index of a folder as "name=lineage", with a minus before one that is removed.
func lineages(files []folder.File) string {
	var words []string
	s := stateOf(files)
	for _, name := range slices.Sorted(maps.Keys(s.indexes)) {
		words = append(words, map[bool]string{true: "-"}[s.indexes[name].removed]+name+"="+lineage(s.indexes[name].Index))
	}
	return strings.Join(words, " ")
}

func TestWhichIndexAFilterStandsFor(t *testing.T) {
	base, _ := appended(t, nil, nil)
	for name, c := range map[string]struct{ compiles, want, refusal string }{
		"only the name":                       {compiles: "a:x | b:x", want: "b=a"},
		"with an edit":                        {compiles: "a:x | b:y<a", want: "b=a"},
		"there and back":                      {compiles: "a:x | b:y<a | a:z<b | b:w<a", want: "b=a"},
		"swapped":                             {compiles: "a:x b:y | a:y b:x", want: "a=b b=a"},
		"swapped and edited":                  {compiles: "a:x b:y | a:v<b b:w<a", want: "a=b b=a"},
		"edited after a swap":                 {compiles: "a:x b:y | a:v<b b:w<a | a:p<b b:q<a", want: "a=b b=a"},
		"swapped in a new folder":             {compiles: "a:x<b b:y<a | a:v<b b:w<a", want: "a=a b=b"},
		"a chain":                             {compiles: "a:x b:y | b:v<a c:w<b", want: "b=a c=b"},
		"the old name taken at once":          {compiles: "a:x | a:y b:x", want: "a=a.2 b=a"},
		"the old name taken by the same text": {compiles: "a:x | b:x<a | a:x b:x<a | a:y b:z<a", want: "a=a.2 b=a"},
		"a line left in a second rename":      {compiles: "a:x | b:x<a | a:y b:x<a | a:z c:x<a", want: "a=a.2 c=a"},
		"a line that names nothing":           {compiles: "b:x<a", want: "b=b"},
		"a line that names a later index":     {compiles: "b:x<a | a:y b:x<a | a:z b:w<a", want: "a=a b=b"},
		"a copy":                              {compiles: "a:x | a:x b:x", want: "a=a b=b"},
		"one of two that are identical":       {compiles: "a:x b:x | b:x c:x", want: "b=b c=a"},
		"both of them, told apart":            {compiles: "a:x b:x | c:x<b d:x", want: "c=b d=a"},
		"edited to what another was":          {compiles: "a:x b:y | a:y b:z", want: "a=a b=b"},
		"removed, so not renamed":             {compiles: "a:x | b:x -a", want: "-a=a b=b"},
		"removed twice":                       {compiles: "a:x | -a | -a", want: "-a=a"},
		"a removed one, renamed":              {compiles: "a:x | -a | b:x<a", want: "b=a"},
		"onto a removed one":                  {compiles: "a:x b:y | a:x -b | b:x", want: "b=a -b_removed=b"},
		"in place of a second copy":           {compiles: "a:x | b:x -a | b:x<a -b", want: "b=a -b_removed=b"},

		"gone":                       {compiles: "a:x b:y c:z | b:y", refusal: "install a, c, for which there is no filter"},
		"renamed and edited, unsaid": {compiles: "a:x | b:y", refusal: "install a,"},
		"two that are identical":     {compiles: "a:x b:x | c:x d:x", refusal: "install a, b,"},
		"one into two":               {compiles: "a:x | b:x c:x", refusal: "install a,"},
		"onto one that is installed": {compiles: "a:x b:y | b:z<a", refusal: "install a,"},
		"two claims":                 {compiles: "a:x | b:y<a c:z<a", refusal: "stays with filter b"},
		"a claim on one that stays":  {compiles: "a:x | a:x b:y<a", refusal: "stays with filter a"},
		"claimed and removed":        {compiles: "a:x | b:y<a -a", refusal: "cannot be removed"},
		"removing one with a filter": {compiles: "a:x | a:x -a", refusal: "while it has a filter"},
		"removing a misspelt name":   {compiles: "a:x | -aa", refusal: "no index of that name"},
	} {
		t.Run(name, func(t *testing.T) {
			files, steps := base, strings.Split(c.compiles, "|")
			for i, step := range steps {
				indexes, remove := spelt(t, step)
				if c.refusal != "" && i == len(steps)-1 {
					if _, err := Next(files, indexes, compiler.Recompile, remove...); !strings.Contains(fmt.Sprint(err), c.refusal) {
						t.Fatalf("got %v, want %q", err, c.refusal)
					}
					return
				}
				before := len(files)
				files, _ = appended(t, files, indexes, remove...)
				if _, again := appended(t, files, indexes); again != nil {
					t.Fatalf("after %q, a second compile wrote %v", step, again)
				}
				// Half of a first compile can hold an index that a later filter's renamed_from names, which is refused.
				for written := before + 1; i > 0 && written < len(files); written++ {
					if resumed, _ := appended(t, files[:written], indexes, remove...); !cmp.Equal(resumed, files) {
						t.Fatalf("in %q, a compile that was interrupted after %d files wrote another rest", step, written)
					}
				}
			}
			if got := lineages(files); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAnUpgradeKeepsNewNames(t *testing.T) {
	files, _ := appended(t, nil, compile(t, filter("a", "x", "counted")))
	files, _ = appended(t, files, compile(t, filter("a", "y", "counted")))
	current := compile(t, filter("a", "x", ""), filter("b", "y", "counted"))
	files, _ = appended(t, files, current)
	for i := range files {
		files[i].Plan.Routines = "an earlier base"
	}
	_, names := appended(t, files, current)
	if got := strings.Join(names, " "); strings.Count(got, "_upgrade_b.") != 2 || strings.Count(got, "_upgrade_a.") != 1 || len(names) != 4 {
		t.Errorf("the upgrade wrote %s", got)
	}
}
