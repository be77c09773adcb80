package operate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// ParameterState says how a parameter's stored value and its configured one agree.
type ParameterState string

// The states of a parameter.
const (
	ParameterOK            ParameterState = "ok"             // the two are the same
	ParameterNotConfigured ParameterState = "not_configured" // only stored, which is enough to refresh
	ParameterPending       ParameterState = "pending"        // only configured: the next refresh stores it
	ParameterMissing       ParameterState = "missing"        // neither, so its indexes are stopped
	ParameterDiffers       ParameterState = "differs"        // Refresh fails
	ParameterUnused        ParameterState = "unused"         // no installed index takes it
)

// Parameter is a `{{NAME}}` that an installed index takes, or that the configuration gives.
type Parameter struct {
	Name string `json:"name"`
	// Value is the stored value, and Configured the configuration's. Each is nil if there is none.
	Value      *string        `json:"value"`
	Configured *string        `json:"configured"`
	State      ParameterState `json:"state"`
	Indexes    []string       `json:"indexes"`
}

func (p Parameter) state() ParameterState {
	switch {
	case len(p.Indexes) == 0:
		return ParameterUnused
	case p.Value == nil && p.Configured == nil:
		return ParameterMissing
	case p.Value == nil:
		return ParameterPending
	case p.Configured == nil:
		return ParameterNotConfigured
	case *p.Value != *p.Configured:
		return ParameterDiffers
	}
	return ParameterOK
}

// Parameters lists the parameters in name order. It stores nothing.
func (c Catalog) Parameters(ctx context.Context) ([]Parameter, error) {
	var list []Parameter
	if err := catalog.Call(ctx, c.db, &list, "SELECT coalesce(json_agg(u), '[]') FROM cindex_internal.parameter_uses AS u"); err != nil {
		return nil, err
	}
	for name := range c.params {
		if !slices.ContainsFunc(list, func(p Parameter) bool { return p.Name == name }) {
			list = append(list, Parameter{Name: name, Indexes: []string{}})
		}
	}
	for i := range list {
		if value, given := c.params[list[i].Name]; given {
			list[i].Configured = &value
		}
		list[i].State = list[i].state()
	}
	slices.SortFunc(list, func(a, b Parameter) int { return strings.Compare(a.Name, b.Name) })
	return list, nil
}

// SetParameters stores values, all or none, and returns the indexes that were built
// with other ones. Refreshing rebuilds those, under the rules for a changed filter.
// It refuses a name that no installed index takes.
func (c Catalog) SetParameters(ctx context.Context, values map[string]string) (changed []string, err error) {
	err = catalog.Call(ctx, c.db, &changed, "SELECT cindex_internal.set_parameters(coalesce($1::jsonb, '{}'))", values)
	return changed, err
}

// BindParameters stores the configured values that are new, and fails if one differs from the stored one.
func (c Catalog) BindParameters(ctx context.Context) error {
	if len(c.params) == 0 {
		return nil
	}
	return catalog.Call(ctx, c.db, nil, "SELECT cindex_internal.bind_parameters($1)", c.params)
}

// ParameterValue returns the configured value of a parameter, or else the stored one.
func (c Catalog) ParameterValue(ctx context.Context, name string) (value string, err error) {
	if value = c.params[name]; value == "" {
		err = c.db.QueryRow(ctx, "SELECT value FROM cindex_internal.parameters WHERE name = $1", name).Scan(&value)
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("the parameter %s has no value: set it under [params], or CINDEX_PARAM_%[1]s", name)
	}
	return value, err
}
