package migrate

import "github.com/cindex-project/cindex/migrate/internal/apply"

type (
	// Target is a database and its folder. Its methods apply, preview, reconcile and uninstall.
	Target = apply.Target
	// Inventory is what uninstalling a database comes to.
	Inventory = apply.Inventory
)
