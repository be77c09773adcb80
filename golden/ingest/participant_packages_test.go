package ingest_test

import (
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestVersionsComeFromServedPackages(t *testing.T) {
	t.Parallel()
	field := func(tag protowire.Number, value string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, tag, protowire.BytesType), value))
	}
	// An LF 2.1 package with no modules, whose metadata points at the strings 0 and 1.
	payload := field(3, "1") + field(4, field(2, "app")+field(2, "1.2.3")+field(4, "\x08\x00\x10\x01"))
	s := &canton.Server{
		Packages: map[string][]byte{"app-1.0.0": []byte(payload), "app-2.0.0": []byte("damaged")},
		Updates:  []canton.Element{tx(1, create("a"), create("b").Version("2.0.0"), create("c").Version("3.0.0"))},
	}
	p := harness.New(t)
	configure(p, s.Start(t), fromBeginning)
	succeeds(t, p)
	p.Owner.Expect("SELECT contract_id, package_version FROM active() ORDER BY 1", "a|1.2.3", "b|0.0.0", "c|0.0.0")
}
