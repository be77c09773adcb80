package ingest_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

// mutualTLS writes one self-signed certificate, which both sides show and trust.
func mutualTLS(t *testing.T, p *harness.Project) *tls.Config {
	public, private, keyErr := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(keyErr, certErr, err); err != nil {
		t.Fatal(err)
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	p.WriteFile("cert.pem", string(text))
	p.WriteFile("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(text)
	own := tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: private}
	return &tls.Config{Certificates: []tls.Certificate{own}, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
}

func TestTokensAndMutualTLS(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	s := &canton.Server{Release: "3.5", Secret: "another", Tokens: 1, End: 9, TLS: mutualTLS(t, p), Active: []canton.Object{canton.Active(3, create("c1"))}}
	const settings = "token_file = 'token'\ncert_file = 'cert.pem'\nkey_file = 'key.pem'\n"
	p.WriteFile("token", "token-7")
	configure(p, s.Start(t), settings)
	fails(t, ingestLedger(p), "set ca_file")
	configure(p, s, settings+"ca_file = 'cert.pem'")
	fails(t, ingestLedger(p), "it wants a valid token")
	p.WriteFile("token", "\ufefftoken-1\r\n")
	succeeds(t, p)
	p.Owner.Expect(active, "c1")

	configure(p, (&canton.Server{Secret: "another"}).Start(t), "")
	fails(t, ingestLedger(p), "check the client id and secret")
	configure(p, s, settings+"start = 'genesis'")
	fails(t, ingestLedger(p), "start must be")
}
