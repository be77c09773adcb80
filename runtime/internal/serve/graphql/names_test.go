package graphql

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

func TestDifferentColumnsGetDifferentValidNames(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune("ax2d_- é")
	valid, columns := regexp.MustCompile(`^[A-Za-z_]\w*$`), map[string]string{}
	for range 5000 {
		word := make([]rune, 1+random.IntN(6))
		for i := range word {
			word[i] = letters[random.IntN(len(letters))]
		}
		if word[0] == '_' {
			continue // Only reserved columns start so.
		}
		column := string(word)
		name := columnName(column)
		if other, taken := columns[name]; taken && other != column || !valid.MatchString(name) || strings.HasPrefix(name, "__") {
			t.Fatalf("%q is named %q, and so is %q", column, name, other)
		}
		columns[name] = column
	}
}

func TestNames(t *testing.T) {
	got := []string{rootName("health"), rootName("fees"), (&catalog.Index{Name: "fees_burned"}).TypeName(), (&catalog.Index{Name: "fees_2"}).TypeName(), columnName("_offset"), columnName("a-b")}
	if want := []string{"healthIndex", "fees", "FeesBurned", "Fees_2", "_offset", "_x_a_2d_b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
