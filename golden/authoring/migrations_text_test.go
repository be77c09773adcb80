package authoring_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var awkwardTexts = []string{
	"'", `"`, `\`, "$$", "$body$", "$plan$", "$guard$", "{{", "}}", `{{env "HOME"}}`, "{", "-", "--", "/*", "*/", ";", "%s", "%I", "\n", "\r\n", "\t",
	"---- create above / drop below ----", "---- tern: disable-tx ----", "select", "é", "日本", "\u2028", "\u0085", "😀", " ", "$1", ":x",
	"CALL cindex_internal.install(", "-- cindex migration 7",
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// A JSON string is also a TOML string and a jq string, so one quoting serves all three.
func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	texts := append([]string{}, awkwardTexts...)
	for range 40 {
		var text strings.Builder
		for range 2 + random.IntN(4) {
			text.WriteString(awkwardTexts[random.IntN(len(awkwardTexts))])
		}
		texts = append(texts, text.String())
	}
	all := strings.Join(awkwardTexts, "")
	var columns strings.Builder
	want := map[string]string{}
	for i, text := range texts {
		name := fmt.Sprint(text, i)
		want[name] = text
		fmt.Fprintf(&columns, "%s = %s\n", quoted(name), quoted(quoted(text)))
	}
	for _, name := range []string{"select", "xmin", "from_offset", "added", "r", "d", "Order", strings.Repeat("é", 40)} {
		want[name] = all
		fmt.Fprintf(&columns, "%s = 'party(.payload.text)'\n", quoted(name))
	}

	p := harness.New(t)
	p.Ingest(harness.Tx(10, harness.Create("app:Main:Iou", "c1", `{"text": `+quoted(all)+`}`), harness.Create("app:Main:Iou", "c2", `{}`)))
	name := "user" + strings.Repeat("x", 59)
	p.WriteFilters(fmt.Sprintf("name = %q\nsource = 'lifecycle'\nversion = 1\nwhere = %s\n[select]\n%s",
		name, quoted(".payload.text == "+quoted(all)), &columns))
	p.Compile()
	p.Tern("migrate")
	if result := p.Compile(); result != nil {
		t.Errorf("the plan did not read back: %v", result)
	}
	p.Refresh()
	documents := p.Serve().Query(name, `{}`).Documents
	if len(documents) != 1 {
		t.Fatalf("got %d documents, want 1", len(documents))
	}
	for column, text := range want {
		if got := documents[0][column]; got != text {
			t.Errorf("column %q holds %q, want %q", column, got, text)
		}
	}
}
