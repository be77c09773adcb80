// Package outbound sets up the clients with which cindex calls other services:
// whom they trust, and the certificate that they show.
package outbound

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
)

// TLS names PEM files. The zero value trusts the system's authorities and shows no certificate.
type TLS struct {
	// CAFile holds the only authorities to trust.
	CAFile string
	// CertFile and KeyFile are for mutual TLS. They are read at each handshake, so they can be renewed in place.
	CertFile, KeyFile string
}

// Client returns a client with no time limit of its own. It follows no redirect,
// since one could carry a token elsewhere or leave TLS.
func (t TLS) Client() (*http.Client, error) {
	config, err := t.config()
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = config
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stay}, nil
}

func (t TLS) config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		pem, err := os.ReadFile(t.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read ca_file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("ca_file %s holds no PEM certificate", t.CAFile)
		}
	}
	if t.CertFile == "" && t.KeyFile == "" {
		return config, nil
	}
	config.GetClientCertificate = t.certificate
	_, err := t.certificate(nil)
	return config, err
}

func (t TLS) certificate(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("cert_file and key_file must be a PEM certificate and its key: %w", err)
	}
	return &pair, nil
}
