package serve

import (
	"errors"
	"net"
	"testing"

	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

func TestOnlyLoopbackIsServedWithoutAuthentication(t *testing.T) {
	for ip, public := range map[string]bool{"127.0.0.1": false, "127.9.9.9": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true, "": true} {
		address := &net.TCPAddr{IP: net.ParseIP(ip), Port: 8080}
		if err := (Options{}).CheckAddress(address); errors.Is(err, ErrPublicAddress) != public {
			t.Errorf("%q: %v", ip, err)
		}
		if err := errors.Join(Options{NoAuth: true}.CheckAddress(address), Options{Auth: &access.Options{}}.CheckAddress(address)); err != nil {
			t.Errorf("%q: %v", ip, err)
		}
	}
}
