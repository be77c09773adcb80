package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime"
)

// Webhooks is the [webhooks] table.
type Webhooks struct {
	Allow []string `toml:"allow"`
}

// Subscription is one [[subscriptions]] table.
type Subscription struct {
	// Version is that of the table's format. Only 1 exists.
	Version    *int                      `toml:"version"`
	Name       string                    `toml:"name"`
	Index      string                    `toml:"index"`
	Interfaces []string                  `toml:"interfaces"`
	Templates  []string                  `toml:"templates"`
	Choices    []string                  `toml:"choices"`
	Parties    []string                  `toml:"parties"`
	EventKinds []string                  `toml:"event_kinds"`
	Filter     documentFilter            `toml:"filter"`
	Start      runtime.SubscriptionStart `toml:"start"`
	Webhook    *Webhook                  `toml:"webhook"`
	OrderBy    string                    `toml:"order_by"`
}

// Webhook is a subscription's webhook table.
type Webhook struct {
	URL                string   `toml:"url"`
	URLEnv             string   `toml:"url_env"`
	SecretEnv          string   `toml:"secret_env"`
	SecretFile         string   `toml:"secret_file"`
	PreviousSecretEnv  string   `toml:"previous_secret_env"`
	PreviousSecretFile string   `toml:"previous_secret_file"`
	Timeout            duration `toml:"timeout"`
	MaxAttempts        int      `toml:"max_attempts"`
	MinBackoff         duration `toml:"min_backoff"`
	MaxBackoff         duration `toml:"max_backoff"`
}

// url is empty if the variable is not set, which only the commands that need it mind.
func (w *Webhook) url() string { return cmp.Or(w.URL, strings.TrimSpace(os.Getenv(w.URLEnv))) }

// documentFilter is the JSON of a query's filter. TOML has no null and rounds long numbers, so it may be a string of JSON as well as a table.
type documentFilter string

func (f *documentFilter) UnmarshalTOML(value any) error {
	text, isText := value.(string)
	if isText {
		*f = documentFilter(strings.TrimSpace(text))
		return nil
	}
	spelt, err := json.Marshal(value)
	*f = documentFilter(spelt)
	return err
}

// duration is text with a unit, so that a bare 10 is never read as nanoseconds.
type duration string

func (d duration) value() time.Duration {
	parsed, _ := time.ParseDuration(string(d)) // check refuses what does not parse.
	return parsed
}

// SubscriptionOptions returns the subscriptions as the runtime takes them.
func (c Config) SubscriptionOptions() (all []runtime.Subscription) {
	for _, s := range c.Subscriptions {
		all = append(all, s.options())
	}
	return all
}

func (s Subscription) options() runtime.Subscription {
	options := runtime.Subscription{Name: s.Name, Parties: s.Parties, Kinds: runtime.EventKinds(s.EventKinds), Filter: string(s.Filter), Start: s.Start, OrderBy: s.OrderBy}
	if s.Index != "" {
		options.Indexes = []string{s.Index}
	}
	for _, filter := range s.generated() {
		options.Indexes = append(options.Indexes, filter.name)
	}
	if w := s.Webhook; w != nil {
		options.Webhook = &runtime.Webhook{
			URL: w.url(), URLEnv: w.URLEnv,
			Secret: runtime.Secret{Env: w.SecretEnv, File: w.SecretFile}, Previous: runtime.Secret{Env: w.PreviousSecretEnv, File: w.PreviousSecretFile},
			Timeout: w.Timeout.value(), MaxAttempts: w.MaxAttempts, MinBackoff: w.MinBackoff.value(), MaxBackoff: w.MaxBackoff.value(),
		}
	}
	return options
}

func (s Subscription) check() error {
	if s.Version != nil && *s.Version != 1 {
		return errors.New("this cindex reads only `version = 1`: upgrade it")
	}
	if w := s.Webhook; w != nil && slices.ContainsFunc([]duration{w.Timeout, w.MinBackoff, w.MaxBackoff}, func(d duration) bool { return d != "" && d.value() <= 0 }) {
		return errors.New(`its webhook's timeout, min_backoff and max_backoff must be positive times, such as "500ms", "10s" or "1h"`)
	}
	if w := s.Webhook; w != nil && w.URL != "" && w.URLEnv != "" {
		return errors.New("its webhook takes only one of `url` and `url_env`")
	}
	if err := s.checkSelectors(); err != nil {
		return err
	}
	return s.options().Check()
}

func (d document) checkSubscriptions(all []Subscription) (problems []error) {
	for i, one := range all {
		err := one.check()
		if slices.ContainsFunc(all[:i], func(other Subscription) bool { return other.Name == one.Name }) {
			err = errors.New("an earlier one has the same name")
		}
		if err != nil && len(problems) < maxProblems {
			problems = append(problems, fmt.Errorf("%s: subscription %d (%.60q): %w", d.path, i+1, one.Name, err))
		}
	}
	return problems
}
