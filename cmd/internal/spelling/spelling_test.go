package spelling

import "testing"

func TestHint(t *testing.T) {
	known := []string{"refresh", "rebuild", "run", "status"}
	for word, meant := range map[string]string{
		"refersh": "refresh", "REBUILD": "rebuild", "rebuil": "rebuild", "rnu": "run", "stats": "status",
		"compile": "", "statusstatusstatus": "",
	} {
		want := ""
		if meant != "" {
			want = "; did you mean `" + meant + "`?"
		}
		if got := Hint(word, known); got != want {
			t.Errorf("%s: %q, want %q", word, got, want)
		}
	}
}
