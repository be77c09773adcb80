package access

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

func TestHeldKeysDoNotWaitForAFailingProvider(t *testing.T) {
	var requests atomic.Int64
	done := make(chan struct{})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) > 1 {
			<-done
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer provider.Close()
	defer close(done)
	keys, err := newKeySet(Options{Issuer: "issuer", Audience: "cindex", JWKSURL: provider.URL}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	keys.held.Store(&fetchedKeys{[]jose.JSONWebKey{{KeyID: "one"}}, time.Now().Add(-2 * keysFresh)})
	start := time.Now()
	for range 3 {
		if found, err := keys.find(t.Context(), "one", "RS256"); err != nil || len(found.Keys) != 1 {
			t.Fatal(found, err)
		}
	}
	if time.Since(start) >= 2*fetchTimeout {
		t.Error("each look-up waited for the provider")
	}
}
