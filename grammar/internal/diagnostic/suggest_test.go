package diagnostic

import "testing"

func TestDidYouMean(t *testing.T) {
	candidates := []string{"where", "select", "source", "on_error"}
	for word, meant := range map[string]string{"wehre": "where", "Select": "select", "onerror": "on_error", "sourse": "source", "x": "", "columns": ""} {
		want := "no idea"
		if meant != "" {
			want = "Did you mean `" + meant + "`?"
		}
		if got := DidYouMean(word, candidates, "no idea"); got != want {
			t.Errorf("%s: %s", word, got)
		}
	}
}
