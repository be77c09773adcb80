package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// These admit nothing that needs an escape in TOML or in jq.
var (
	typeName   = regexp.MustCompile(`^[\w-]+(:[\w$.]+){2}$`)
	choiceName = regexp.MustCompile(`^([\w-]+(:[\w$.]+){2}:)?[\w$]+$`)
)

// generatedFilter is the index behind a subscription that names none.
type generatedFilter struct {
	name, source, field, columns string
	names                        []string
}

func (s Subscription) types() []string { return slices.Concat(s.Interfaces, s.Templates) }

func (s Subscription) wants(kind string) bool {
	return s.EventKinds == nil || slices.Contains(s.EventKinds, kind)
}

func (s Subscription) checkSelectors() error {
	types := s.types()
	switch {
	case s.Index != "" && (s.Interfaces != nil || s.Templates != nil || s.Choices != nil):
		return errors.New("give either `index`, or `interfaces`, `templates` and `choices`")
	case s.Index != "" || len(types)+len(s.Choices) == 0:
		return nil
	case slices.ContainsFunc(types, func(name string) bool { return !typeName.MatchString(name) }):
		return errors.New("an interface or a template is written package-name:Module:Entity")
	case slices.ContainsFunc(s.Choices, func(name string) bool {
		return !choiceName.MatchString(name) || len(types) == 0 && !strings.Contains(name, ":")
	}):
		return errors.New("a choice is written package-name:Module:Entity:Choice, or by its name alone beside `interfaces` or `templates`")
	case s.EventKinds != nil && s.wants("exercised") != (len(s.Choices) > 0):
		return errors.New("`choices` and the kind \"exercised\" need each other")
	case s.EventKinds != nil && len(types) == 0 && (s.wants("created") || s.wants("archived")):
		return errors.New("the kinds \"created\" and \"archived\" need `interfaces` or `templates`")
	}
	return nil
}

func (s Subscription) generated() (filters []generatedFilter) {
	name := strings.ReplaceAll(s.Name, "-", "_")
	if types := s.types(); len(types) > 0 && (s.wants("created") || s.wants("archived")) {
		filters = append(filters, generatedFilter{name + "_contracts", "lifecycle", ".template_fqn", "payload = '.payload'", types})
	}
	var choices []string
	for _, choice := range s.Choices {
		if strings.Contains(choice, ":") {
			choices = append(choices, choice)
			continue
		}
		for _, owner := range s.types() {
			choices = append(choices, owner+":"+choice)
		}
	}
	if choices != nil {
		const columns = "choice = '.choice'\nchoice_fqn = '.choice_fqn'\nargument = '.argument'\nresult = '.result'"
		filters = append(filters, generatedFilter{name + "_exercises", "exercises", ".choice_fqn", columns, choices})
	}
	return filters
}

// text sorts the names, so that their order is no part of the index's identity.
func (g generatedFilter) text() []byte {
	var tests []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(g.names))) {
		tests = append(tests, fmt.Sprintf("%s == %q", g.field, name))
	}
	return fmt.Appendf(nil, "name = %q\nsource = %q\nversion = 2\nwhere = '%s'\n[select]\n%s\n", g.name, g.source, strings.Join(tests, " or "), g.columns)
}

// WithGenerated adds to filters the indexes behind the subscriptions that name none.
func (c Config) WithGenerated(filters []*grammar.Filter) ([]*grammar.Filter, error) {
	for _, s := range c.Subscriptions {
		for _, g := range s.generated() {
			if slices.ContainsFunc(filters, func(f *grammar.Filter) bool { return f.Name == g.name }) {
				return nil, fmt.Errorf("subscription %s: its index would be named %s, as another is: rename one of them", s.Name, g.name)
			}
			filter, err := grammar.Parse("subscription "+s.Name, g.text())
			if err != nil {
				return nil, err
			}
			filters = append(filters, filter)
		}
	}
	return filters, nil
}

// CheckIndexes reports the subscriptions that some compiled filters cannot serve.
func (c Config) CheckIndexes(compiled []catalog.Compiled) error {
	indexes := runtime.Planned(compiled)
	for _, s := range c.Subscriptions {
		if s.Index != "" && !slices.ContainsFunc(indexes, func(index *runtime.Served) bool { return index.Name == s.Index }) {
			return fmt.Errorf("subscription %s: no filter is named %.100q: correct its `index`", s.Name, s.Index)
		}
	}
	return runtime.CheckSubscriptions(indexes, c.SubscriptionOptions())
}

// AnnounceWebhooks notes in each index that has a retention the webhooks which start from its beginning.
// Retention then waits for them from the migration on, whatever runs it.
func (c Config) AnnounceWebhooks(indexes []catalog.Compiled) {
	for i := range indexes {
		entry := &indexes[i].Entry
		for _, s := range c.SubscriptionOptions() {
			if entry.Retention != nil && s.NeedsHistory() && slices.Contains(s.Indexes, entry.Name) {
				entry.Webhooks = append(entry.Webhooks, s.Name)
			}
		}
		slices.Sort(entry.Webhooks)
	}
}
