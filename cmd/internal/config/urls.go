package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// cutPassword matches a URL whose host would end inside what may be its password: a colon, then a /, ? or #, then an @.
var cutPassword = regexp.MustCompile(`(?s)^[^/]*//[^/?#]*:[^/?#]*[/?#].*@`)

// CheckHTTP refuses a URL in which a part of the password would be taken for the host or the path, which errors and logs show.
func CheckHTTP(key string, urls ...string) error {
	if !slices.ContainsFunc(urls, cutPassword.MatchString) {
		return nil
	}
	return fmt.Errorf("%s has an @ after its host, so it is not clear where a password ends: "+
		"write that @ as %%40, or in the password write / as %%2F, ? as %%3F and # as %%23", key)
}

func (c Config) checkHTTP() error {
	err := CheckHTTP("sources.scan.urls", c.Sources.Scan.URLs...)
	err = cmp.Or(err, CheckHTTP("sources.ledger.url", c.Sources.Ledger.URL))
	if grant := c.Sources.Ledger.OAuth2; grant != nil {
		err = cmp.Or(err, CheckHTTP("sources.ledger.oauth2.token_url", grant.TokenURL))
	}
	if a := c.Auth; a != nil {
		err = cmp.Or(err, CheckHTTP("auth.issuer", a.Issuer), CheckHTTP("auth.jwks_url", a.JWKSURL), CheckHTTP("auth.participant.url", a.Participant.URL))
	}
	for _, s := range c.Subscriptions {
		if s.Webhook != nil {
			err = cmp.Or(err, CheckHTTP("a webhook's url", s.Webhook.url()))
		}
	}
	return err
}
