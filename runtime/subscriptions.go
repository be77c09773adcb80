package runtime

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Subscription is a named choice of events.
type Subscription struct {
	Name    string
	Indexes []string
	// Parties may name parameters, as {{NAME}}. Nil is every party, and an empty list is an error.
	Parties []string
	// Kinds are among "created", "exercised" and "archived". Nil is all that the indexes give.
	Kinds []string
	// Start is "beginning" or "now": where a new webhook begins. A webhook needs it.
	Start   string
	Webhook *Webhook
}

// Webhook is where and how a subscription's events are sent. A zero number asks for the default.
type Webhook struct {
	URL string
	// The secret is in an environment variable or in a file.
	SecretEnv, SecretFile string
	// A previous secret also signs, during a rotation.
	PreviousSecretEnv, PreviousSecretFile string
	Timeout                               time.Duration
	MaxAttempts                           int
	MinBackoff, MaxBackoff                time.Duration
}

var (
	subscriptionName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,49}$`)
	partyParameter   = regexp.MustCompile(`\{\{[A-Z][A-Z0-9_]*\}\}`)
)

// Check reports what is wrong with the subscription, as far as that shows with no database and no secret.
func (s Subscription) Check() error {
	switch {
	case !subscriptionName.MatchString(s.Name):
		return errors.New("`name` must have at most 50 small letters, digits, _ and -, and start with a letter")
	case len(s.Indexes) == 0:
		return errors.New("give `index`, or `interfaces`, `templates` or `choices`")
	case s.Parties != nil && (len(s.Parties) == 0 || slices.Contains(s.Parties, "")):
		return errors.New("`parties` is empty or has an empty party: name some, or leave it out for every party")
	case s.Kinds != nil && len(s.Kinds) == 0:
		return errors.New("`event_kinds` is empty: name some, or leave it out for every kind")
	case slices.ContainsFunc(s.Kinds, func(k string) bool {
		return !slices.Contains([]string{"created", "exercised", "archived", "rewound"}, k)
	}):
		return errors.New(`the event_kinds are "created", "exercised" and "archived"`)
	case s.Start != "beginning" && s.Start != "now" && (s.Start != "" || s.Webhook != nil):
		return errors.New(`say where its webhook begins: start = "beginning" for all history, or start = "now"`)
	case s.Webhook != nil:
		return s.Webhook.check()
	}
	return nil
}

func (w *Webhook) check() error {
	switch {
	case w.URL == "":
		return errors.New("its webhook needs a `url`")
	case (w.SecretEnv == "") == (w.SecretFile == ""):
		return errors.New("its webhook needs exactly one of `secret_env` and `secret_file`")
	case w.PreviousSecretEnv != "" && w.PreviousSecretFile != "":
		return errors.New("its webhook takes only one of `previous_secret_env` and `previous_secret_file`")
	case min(w.Timeout, w.MinBackoff, w.MaxBackoff) < 0 || w.MaxAttempts < 0:
		return errors.New("its webhook's `timeout`, `max_attempts` and backoffs cannot be negative")
	case w.MaxBackoff != 0 && w.MinBackoff > w.MaxBackoff:
		return errors.New("its webhook's `min_backoff` is longer than its `max_backoff`")
	}
	return nil
}

// resolveSubscriptions checks subscriptions against the catalog, and fills in their parameters. It reads no secret.
func (d *Database) resolveSubscriptions(ctx context.Context, given []Subscription) (resolved []feed.Subscription, err error) {
	for i, s := range given {
		one, err := d.resolveSubscription(ctx, s)
		if slices.ContainsFunc(given[:i], func(other Subscription) bool { return other.Name == s.Name }) {
			err = errors.New("another one has the same name")
		}
		if err != nil {
			return nil, fmt.Errorf("subscription %s: %w", s.Name, err)
		}
		resolved = append(resolved, one)
	}
	if resolved == nil {
		return nil, nil
	}
	return resolved, feed.Check(ctx, d.pool, resolved)
}

func (d *Database) resolveSubscription(ctx context.Context, s Subscription) (feed.Subscription, error) {
	resolved := feed.Subscription{Name: s.Name, Indexes: slices.Clone(s.Indexes), Kinds: feed.Kinds(s.Kinds), Start: feed.Start(s.Start)}
	problems := []error{s.Check()}
	for _, party := range s.Parties {
		resolved.Parties = append(resolved.Parties, partyParameter.ReplaceAllStringFunc(party, func(reference string) string {
			value, err := d.partyParameter(ctx, reference[2:len(reference)-2])
			problems = append(problems, err)
			return value
		}))
	}
	if w := s.Webhook; w != nil {
		resolved.Webhook = &feed.Webhook{
			URL: w.URL, Secret: feed.Secret{Env: w.SecretEnv, File: w.SecretFile}, Previous: feed.Secret{Env: w.PreviousSecretEnv, File: w.PreviousSecretFile},
			Timeout: w.Timeout, MaxAttempts: w.MaxAttempts, MinBackoff: w.MinBackoff, MaxBackoff: w.MaxBackoff,
		}
	}
	return resolved, errors.Join(problems...)
}

// partyParameter returns the configured value of a parameter, or else the stored one.
func (d *Database) partyParameter(ctx context.Context, name string) (value string, err error) {
	if value = d.options.Params[name]; value == "" {
		err = d.pool.QueryRow(ctx, "SELECT value FROM cindex_internal.parameters WHERE name = $1", name).Scan(&value)
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("the parameter %s has no value: set it under [params], or CINDEX_PARAM_%[1]s", name)
	}
	return value, err
}

func checkSecrets(subscriptions []feed.Subscription) error {
	var problems []error
	for _, s := range subscriptions {
		if s.Webhook == nil {
			continue
		}
		if _, err := s.Webhook.Secret.Read(); err != nil {
			problems = append(problems, fmt.Errorf("subscription %s: its webhook's secret is missing: %w", s.Name, err))
		}
		if _, err := s.Webhook.Previous.Read(); err != nil && !s.Webhook.Previous.IsZero() {
			problems = append(problems, fmt.Errorf("subscription %s: its webhook's previous secret is missing: %w", s.Name, err))
		}
	}
	return errors.Join(problems...)
}

// SubscriptionStatus describes a subscription, with no secret.
type SubscriptionStatus struct {
	Name string `json:"name"`
	// Revision counts the stored changes to it. It is 0 until one is stored.
	Revision      int      `json:"revision"`
	Indexes       []string `json:"indexes"`
	Parties       []string `json:"parties"`
	WebhookOrigin string   `json:"webhook_origin,omitempty"`
}

// Subscriptions checks subscriptions against the installed indexes and describes them.
// With store it first makes them the database's, and so ends every other.
func (d *Database) Subscriptions(ctx context.Context, configured []Subscription, store bool) ([]SubscriptionStatus, error) {
	events, err := d.offlineFeed(ctx, configured, "")
	if err == nil && store {
		err = feed.Register(ctx, d.pool, events.Subscriptions())
	}
	if err != nil {
		return nil, err
	}
	listed, err := events.List(ctx, query.Everything(), true)
	all := []SubscriptionStatus{}
	for _, s := range listed {
		all = append(all, SubscriptionStatus{s.Name, s.Revision, s.Indexes, s.Parties, s.WebhookOrigin})
	}
	return all, err
}
