package catalog

import (
	"errors"
	"fmt"
)

// Version orders the releases of the base. It rises in every release that changes the
// fixed SQL, or the SQL that the compiler writes for a filter.
const Version = 2

// Layout is the version of the columns in which an index's table holds its rows.
const Layout = 2

// InstalledSQL reads an Installed from a catalog of any version.
const InstalledSQL = "SELECT to_jsonb(c) FROM " + Schema + ".catalog AS c"

// Installed is what a database says of its catalog.
type Installed struct {
	Version int `json:"version"`
	// Open is false between the first and the last migration of an upgrade.
	Open bool `json:"open"`
}

// ErrVersion is in every error of Check.
var ErrVersion = errors.New("this cindex cannot use the catalog")

// Check says what to do unless this build can use the catalog.
func (c Installed) Check() error {
	switch {
	case c.Version > Version:
		return fmt.Errorf("%w: the database has catalog version %d and this cindex knows up to %d: upgrade cindex", ErrVersion, c.Version, Version)
	case c.Version < Version:
		return fmt.Errorf("%w: the database has catalog version %d and this cindex needs %d: "+
			"run `cindex compile FILTERS MIGRATIONS`, then `tern migrate` or `cindex migrate`", ErrVersion, c.Version, Version)
	case !c.Open:
		return fmt.Errorf("%w: an upgrade is unfinished: finish it with `tern migrate` or `cindex migrate`", ErrVersion)
	}
	return nil
}
