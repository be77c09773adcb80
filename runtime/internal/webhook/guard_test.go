package webhook

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	oldSecret = "whsec_b2xkLW9sZC1vbGQtb2xkLW9sZC1vbGQt"
	newSecret = "whsec_bmV3LW5ldy1uZXctbmV3LW5ldy1uZXct"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// offline returns a guard whose resolver gives the answers, and whose dialler only notes what it is asked for.
func offline(t *testing.T, allow []string, answers ...string) (g *guard, dialled *[]string) {
	g, err := newGuard(allow)
	must(t, err)
	dialled = new([]string)
	g.resolve = func(context.Context, string, string) (addresses []netip.Addr, _ error) {
		for _, answer := range answers {
			addresses = append(addresses, netip.MustParseAddr(answer))
		}
		return addresses, nil
	}
	g.connect = func(_ context.Context, _, address string) (net.Conn, error) {
		*dialled = append(*dialled, address)
		return nil, errors.New("offline")
	}
	return g, dialled
}

func senderTo(t *testing.T, g *guard, url string) *sender {
	keys := &secrets{read: func() (string, error) { return oldSecret, nil }}
	must(t, keys.reload())
	s, err := newSender(g, url, keys, time.Second)
	must(t, err)
	t.Cleanup(s.client.CloseIdleConnections)
	return s
}

func TestOnlyPublicAddressesAreDialled(t *testing.T) {
	for _, address := range strings.Fields(`0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.168.1.1
		198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:127.0.0.1 fc00::1 fd00::1 fe80::1 fe80::1%eth0
		fec0::1 ff02::1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::1 2001::1`) {
		g, dialled := offline(t, nil, address)
		attempt := senderTo(t, g, "https://app.test/").send(t.Context(), "id", nil)
		if attempt.Error != errNotPublic.Error() || len(*dialled) > 0 {
			t.Errorf("%s: %s, after dialling %q", address, attempt, *dialled)
		}
	}
}

func TestWhatIsDialled(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://127.0.0.1:1")
	for _, c := range []struct{ allow, url, answers, want string }{
		{"", "https://app.test/", "10.0.0.1 11.1.1.1 ::1 2600::1", "11.1.1.1:443 [2600::1]:443"},
		{"10.0.0.0/8", "http://app.test:81/", "11.1.1.1 192.168.0.1 10.0.0.1", "10.0.0.1:81"},
		{"App.test", "http://app.test./", "10.0.0.1", "10.0.0.1:80"},
		{"app.test", "https://other.app.test/", "10.0.0.1", ""},
		{"127.0.0.1", "https://app.test/", "127.0.0.2 ::ffff:127.0.0.1", "127.0.0.1:443"},
	} {
		g, dialled := offline(t, strings.Fields(c.allow), strings.Fields(c.answers)...)
		senderTo(t, g, c.url).send(t.Context(), "id", nil)
		if !slices.Equal(*dialled, strings.Fields(c.want)) {
			t.Errorf("%+v: dialled %q", c, *dialled)
		}
	}
}

func TestBadURLsAreRefusedUnquoted(t *testing.T) {
	g, _ := offline(t, nil)
	for _, url := range []string{"http://app.test/?hush", "ftp://app.test/hush", "https://u:hush@10.0.0.1/", "https://[::ffff:7f00:1]/?hush", "https://u:hush@%/", "hush"} {
		if _, err := g.parse(url); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func loopback(t *testing.T, handler http.HandlerFunc) *sender {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	g, err := newGuard([]string{"127.0.0.1"})
	must(t, err)
	return senderTo(t, g, server.URL+"/?hush")
}

func TestRedirectIsAFailure(t *testing.T) {
	s := loopback(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	})
	if attempt := s.send(t.Context(), "id", nil); attempt.succeeded() || attempt.Status != http.StatusTemporaryRedirect {
		t.Error(attempt)
	}
}

func TestSilentAndEndlessAnswers(t *testing.T) {
	silent := loopback(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	silent.client.Timeout = 50 * time.Millisecond
	if attempt := silent.send(t.Context(), "id", nil); attempt.Error != "timed out" {
		t.Error(attempt)
	}
	endless := loopback(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	})
	endless.client.Timeout = 0
	if attempt := endless.send(t.Context(), "id", nil); !attempt.succeeded() {
		t.Error(attempt)
	}
}

func TestRotation(t *testing.T) {
	valid := make(chan []string, 1)
	s := loopback(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		valid <- slices.DeleteFunc([]string{oldSecret, newSecret}, func(secret string) bool {
			key, _ := standardwebhooks.NewWebhook(secret)
			return key.Verify(body, r.Header) != nil
		})
	})
	for _, step := range []struct {
		file string
		want []string
	}{
		{"\uFEFF" + newSecret + "\r\n\r\n" + oldSecret + "\r\n", []string{oldSecret, newSecret}},
		{newSecret, []string{newSecret}},
		{"half-writ!", []string{newSecret}},
	} {
		s.secrets.read = func() (string, error) { return step.file, nil }
		if err := s.secrets.reload(); (err != nil) != (step.file == "half-writ!") {
			t.Errorf("%q: %v", step.file, err)
		}
		s.send(t.Context(), "id", []byte("{}"))
		if got := <-valid; !slices.Equal(got, step.want) {
			t.Errorf("%q: valid under %q", step.file, got)
		}
	}
}
