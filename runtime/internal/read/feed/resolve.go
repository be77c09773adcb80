package feed

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/cindex-project/cindex/grammar"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

var (
	subscriptionName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,49}$`)
	partyParameter   = regexp.MustCompile(`\{\{[A-Z][A-Z0-9_]*\}\}`)
)

// Check reports what is wrong with the subscription, as far as that shows with no database and no secret.
func (s Subscription) Check() error {
	if _, err := parseFilter(s.Filter); err != nil {
		return fmt.Errorf("its `filter` is wrong: %w", err)
	}
	switch {
	case !subscriptionName.MatchString(s.Name):
		return errors.New("`name` must have at most 50 small letters, digits, _ and -, and start with a letter")
	case len(s.Indexes) == 0:
		return errors.New("give `index`, or `interfaces`, `templates` or `choices`")
	case s.Parties != nil && (len(s.Parties) == 0 || slices.Contains(s.Parties, "")):
		return errors.New("`parties` is empty or has an empty party: name some, or leave it out for every party")
	case s.Kinds != nil && len(s.Kinds) == 0:
		return errors.New("`event_kinds` is empty: name some, or leave it out for every kind")
	case slices.ContainsFunc(s.Kinds, func(k Kind) bool { return k.stage() < 0 }):
		return errors.New(`the event_kinds are "created", "exercised" and "archived", or for a view or a rollup "upserted" and "deleted"`)
	case s.Start != FromBeginning && s.Start != FromNow && (s.Start != "" || s.Webhook != nil):
		return errors.New(`say where its webhook begins: start = "beginning" for all history, or start = "now"`)
	case s.OrderBy != "" && s.Webhook == nil:
		return errors.New("`order_by` orders the deliveries of a webhook, and it has none")
	case s.Webhook != nil:
		return s.Webhook.check()
	}
	return nil
}

func (w *Webhook) check() error {
	switch {
	case w.URL == "" && w.URLEnv == "":
		return errors.New("its webhook needs a `url` or a `url_env`")
	case (w.Secret.Env == "") == (w.Secret.File == ""):
		return errors.New("its webhook needs exactly one of `secret_env` and `secret_file`")
	case w.Previous.Env != "" && w.Previous.File != "":
		return errors.New("its webhook takes only one of `previous_secret_env` and `previous_secret_file`")
	case min(w.Timeout, w.MinBackoff, w.MaxBackoff) < 0 || w.MaxAttempts < 0:
		return errors.New("its webhook's `timeout`, `max_attempts` and backoffs cannot be negative")
	case w.MaxBackoff != 0 && w.MinBackoff > w.MaxBackoff:
		return errors.New("its webhook's `min_backoff` is longer than its `max_backoff`")
	}
	return nil
}

// Parameters gives the value of a parameter, by name.
type Parameters func(ctx context.Context, name string) (string, error)

// Resolve checks configured subscriptions against the catalog, and fills in their parameters. It reads no secret.
func Resolve(ctx context.Context, db pg.Querier, configured []Subscription, parameters Parameters) (resolved []Subscription, err error) {
	for i, s := range configured {
		one, err := s.resolve(ctx, parameters)
		if slices.ContainsFunc(configured[:i], func(other Subscription) bool { return other.Name == s.Name }) {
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
	err = checkIndexes(ctx, db, resolved)
	for i := 0; err == nil && i < len(resolved); i++ {
		const sql = "SELECT ARRAY(SELECT coalesce((SELECT name FROM cindex_internal.feeds WHERE index_name = wanted), '') FROM unnest($1::text[]) AS wanted)"
		err = db.QueryRow(ctx, sql, resolved[i].Indexes).Scan(&resolved[i].feeds)
	}
	return resolved, err
}

func (s Subscription) resolve(ctx context.Context, parameters Parameters) (Subscription, error) {
	problems := []error{s.Check()}
	given := s.Parties
	s.Parties = slices.Clone(given[:0])
	for _, party := range given {
		var listed []string
		isList := false
		filled := partyParameter.ReplaceAllStringFunc(party, func(reference string) string {
			value, err := parameters(ctx, reference[2:len(reference)-2])
			if listed, isList = grammar.ParseList(value); isList && reference != party {
				err = fmt.Errorf("%s is a list, so it must be a whole entry of parties", reference)
			}
			problems = append(problems, err)
			return value
		})
		if !isList {
			listed = []string{filled}
		}
		s.Parties = append(s.Parties, listed...)
	}
	return s, errors.Join(problems...)
}

// CheckSecrets reports every URL and secret of a webhook that cannot be read.
func CheckSecrets(subscriptions []Subscription) error {
	var problems []error
	for _, s := range subscriptions {
		if s.Webhook == nil {
			continue
		}
		problems = append(problems, s.CheckURL())
		if _, err := s.Webhook.Secret.Read(); err != nil {
			problems = append(problems, fmt.Errorf("subscription %s: its webhook's secret is missing: %w", s.Name, err))
		}
		if _, err := s.Webhook.Previous.Read(); err != nil && !s.Webhook.Previous.IsZero() {
			problems = append(problems, fmt.Errorf("subscription %s: its webhook's previous secret is missing: %w", s.Name, err))
		}
	}
	return errors.Join(problems...)
}
