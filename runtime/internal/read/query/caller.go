package query

import "time"

// Caller is whoever made a request. The zero value has no token, and sees only public indexes.
type Caller struct {
	// Subject is the token's "sub", or empty.
	Subject string
	Scope   Scope
	// Operator allows the routes that describe or change the installation. It shows no rows by itself.
	Operator bool
	// Expires is when the token ends, or zero without one.
	Expires time.Time
}
