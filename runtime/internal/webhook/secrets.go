package webhook

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// secrets signs with every secret that is valid, so that a receiver may know either during a rotation.
type secrets struct {
	// read returns the secrets as they are now, with white space between them.
	read func() (string, error)
	keys atomic.Pointer[[]*standardwebhooks.Webhook]
}

// reload keeps the secrets that it has if it fails. Its errors never quote one.
func (s *secrets) reload() error {
	text, err := s.read()
	if err != nil {
		return err
	}
	words := strings.Fields(strings.ReplaceAll(text, "\uFEFF", ""))
	if len(words) == 0 || len(words) > 2 {
		return fmt.Errorf("found %d secrets: give one, or two during a rotation", len(words))
	}
	keys := make([]*standardwebhooks.Webhook, len(words))
	for i, word := range words {
		if keys[i], err = standardwebhooks.NewWebhook(word); err != nil {
			return errors.New("a secret must be whsec_ and then base64: make one with `echo whsec_$(openssl rand -base64 32)`")
		}
	}
	s.keys.Store(&keys)
	return nil
}

func (s *secrets) sign(header http.Header, id string, at time.Time, body []byte) error {
	var signatures []string
	for _, key := range *s.keys.Load() {
		signature, err := key.Sign(id, at, body)
		if err != nil {
			return err
		}
		signatures = append(signatures, signature)
	}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(at.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return nil
}
