// Package conformance_test takes the filter language through compile, migrate and refresh.
package conformance_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	all  = flag.Bool("all", false, "run every conformance case, not a sample")
	seed = flag.Uint64("seed", 1, "seed of the sample and of generated conditions")
)

func TestMain(m *testing.M) { harness.Main(m) }

const iou = "app:Main:Iou"

// sample returns size of the cases, or with -all, every one.
func sample[Case any](cases []Case, size int) []Case {
	if *all {
		return cases
	}
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(size, len(cases))]
}

// filter describes a filter file. Its columns are named c0, c1 and so on.
type filter struct {
	name, source, onError string
	where                 *string
	columns               []string
}

func (f filter) text(t testing.TB) string {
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
func onTemplate(name, template string, columns ...string) filter {
	return filter{name, "lifecycle", "skip", new(fmt.Sprintf(".template_fqn == %q", template)), columns}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
