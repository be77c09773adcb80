package console

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"testing"
)

func get(file string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	r.SetPathValue("file", file)
	Handler(http.NotFoundHandler()).ServeHTTP(w, r)
	return w
}

// A browser reports a missing module only in its own console, so the links are followed here.
func TestThePageLeadsToEveryAssetAndToNothingElse(t *testing.T) {
	link := regexp.MustCompile(`["'](?:\./|console/)([\w-]+\.\w+)["']`)
	reached := []string{""}
	for i := 0; i < len(reached); i++ {
		w := get(reached[i])
		if w.Code != http.StatusOK || w.Header().Get("Content-Type") == "" || w.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%q: %d %v", reached[i], w.Code, w.Header())
		}
		for _, match := range link.FindAllStringSubmatch(w.Body.String(), -1) {
			if !slices.Contains(reached, match[1]) {
				reached = append(reached, match[1])
			}
		}
	}
	if all, err := assets.ReadDir("assets"); err != nil || len(all) != len(reached) {
		t.Errorf("of %d assets the page leads to %q: %v", len(all), reached, err)
	}
}

func TestOtherNamesAreMissing(t *testing.T) {
	for _, file := range []string{"index.html", "none.js", "../console.go", "."} {
		if w := get(file); w.Code != http.StatusNotFound {
			t.Errorf("%q: %d", file, w.Code)
		}
	}
}
