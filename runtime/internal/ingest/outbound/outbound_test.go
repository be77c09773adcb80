package outbound

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestAClientTrustsOnlyItsAuthorityAndFollowsNoRedirect(t *testing.T) {
	server := httptest.NewUnstartedServer(http.RedirectHandler("/elsewhere", http.StatusFound))
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelWarn)
	server.StartTLS()
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	get := func(files TLS) (int, error) {
		client, err := files.Client()
		if err != nil {
			return 0, err
		}
		response, err := client.Get(server.URL)
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}
	if status, err := get(TLS{CAFile: authority}); err != nil || status != http.StatusFound {
		t.Errorf("with the authority: %d, %v", status, err)
	}
	if _, err := get(TLS{}); !errors.As(err, new(*tls.CertificateVerificationError)) {
		t.Errorf("without it: %v", err)
	}
	if _, err := (TLS{CertFile: authority}).Client(); err == nil {
		t.Error("a certificate with no key is accepted")
	}
}
