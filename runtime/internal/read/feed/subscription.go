package feed

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// Start says where the webhook of a new subscription begins.
type Start string

// The places to start from.
const (
	FromBeginning Start = "beginning"
	FromNow       Start = "now"
)

// Subscription is a named choice of events.
type Subscription struct {
	Name string
	// Indexes are the one that it names, or those that were generated for it.
	Indexes []string
	// feeds has the feed that each of them had when it was resolved.
	feeds []string
	// Parties is nil for every party. Until Resolve they may name parameters, as {{NAME}}.
	Parties []string
	// Kinds is nil for every kind. Rewound events always pass.
	Kinds []Kind
	// Filter is the JSON of a query's filter that the documents must pass, or empty.
	Filter string
	// Start is set whenever Webhook is.
	Start   Start
	Webhook *Webhook
	// OrderBy names the column by whose value the webhook's deliveries are kept in order. Empty is by contract.
	OrderBy string
}

// Webhook is where and how a subscription's events are sent. A zero number asks for the default.
type Webhook struct {
	URL string
	// URLEnv names the environment variable that URL came from. If that is not set, URL is empty.
	URLEnv string
	// Previous is the zero Secret except during a rotation.
	Secret, Previous       Secret
	Timeout                time.Duration
	MaxAttempts            int
	MinBackoff, MaxBackoff time.Duration
}

// CheckURL reports a webhook whose URL the environment lacks. Only what stores or compares settings needs one.
func (s Subscription) CheckURL() error {
	if s.Webhook != nil && s.Webhook.URL == "" {
		return fmt.Errorf("subscription %s: the environment variable that its `url_env` names is empty or not set", s.Name)
	}
	return nil
}

// Origin is the scheme and host of the URL. The rest can hold credentials, and is never stored or shown.
func (w *Webhook) Origin() string {
	parsed, err := url.Parse(w.URL)
	if err != nil || w.URL == "" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

// Secret names the environment variable or the file that holds a secret.
type Secret struct{ Env, File string }

// IsZero reports whether no secret is named.
func (s Secret) IsZero() bool { return s == Secret{} }

// Read returns the secret as it is now, with no space around it.
func (s Secret) Read() (string, error) {
	text, missing := os.Getenv(s.Env), errors.New("the environment variable that it names is empty or not set")
	if s.File != "" {
		data, err := os.ReadFile(s.File)
		if err != nil {
			return "", err
		}
		text, missing = string(data), fmt.Errorf("the file %s is empty", s.File)
	}
	if text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")); text == "" {
		return "", missing
	}
	return text, nil
}

// Subscriptions lists the configured subscriptions. The caller must not change them.
func (f *Feed) Subscriptions() []Subscription { return f.options.Subscriptions }

// Subscription finds a subscription by name.
func (f *Feed) Subscription(name string) (Subscription, bool) {
	i := slices.IndexFunc(f.options.Subscriptions, func(s Subscription) bool { return s.Name == name })
	if i < 0 {
		return Subscription{}, false
	}
	return f.options.Subscriptions[i], true
}
