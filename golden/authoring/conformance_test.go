package authoring_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

var (
	all  = flag.Bool("all", false, "run every conformance case, not a sample")
	seed = flag.Uint64("seed", 1, "seed of the sample and of generated conditions")
)

// sample returns size of the cases, or with -all, every one.
func sample[Case any](cases []Case, size int) []Case {
	if *all {
		return cases
	}
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(size, len(cases))]
}

// filterFile describes a filter file. Its columns are named c0, c1 and so on.
type filterFile struct {
	name, source, onError string
	where                 *string
	columns               []string
}

func (f filterFile) text(t testing.TB) string {
	t.Helper()
	var text strings.Builder
	encoder, keys := toml.NewEncoder(&text), map[string]any{"name": f.name, "source": f.source, "version": 1, "on_error": f.onError}
	if f.where != nil {
		keys["where"] = *f.where
	}
	must(t, encoder.Encode(keys))
	text.WriteString("[select]\n")
	for i, expression := range f.columns {
		must(t, toml.NewEncoder(&text).Encode(map[string]string{fmt.Sprint("c", i): expression}))
	}
	return text.String()
}

// onTemplate gives a lifecycle filter over one template that skips failing records.
func onTemplate(name, template string, columns ...string) filterFile {
	return filterFile{name, "lifecycle", "skip", new(fmt.Sprintf(".template_fqn == %q", template)), columns}
}
