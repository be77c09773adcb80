package demo

import (
	"crypto/rand"
	"encoding/base64"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/cindex-project/cindex/runtime"
)

// receive starts a webhook receiver on loopback, and returns the options that deliver to it.
func (d demo) receive() (options runtime.ServeOptions, stop func() error, err error) {
	secretFile := filepath.Join(d.folder, "webhook.secret")
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	if err := os.WriteFile(secretFile, []byte(secret), 0o600); err != nil {
		return options, nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return options, nil, err
	}
	server := &http.Server{Handler: unreliable(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // A receiver that has ended shows as failed deliveries.
	return runtime.ServeOptions{
		WebhookAllow: []string{"127.0.0.1"},
		Subscriptions: []runtime.Subscription{{
			Name: "wallet", Indexes: []string{"token_deposits"}, Start: "beginning",
			Webhook: &runtime.Webhook{URL: "http://" + listener.Addr().String(), Secret: runtime.Secret{File: secretFile}, MaxAttempts: 1},
		}},
	}, server.Close, nil
}

// unreliable fails every eighth request, so that there are dead letters to retry.
func unreliable() http.HandlerFunc {
	var requests atomic.Int64
	return func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1)%8 == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}
