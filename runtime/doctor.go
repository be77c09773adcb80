package runtime

import (
	"context"

	"github.com/cindex-project/cindex/runtime/internal/inspect/doctor"
)

// Diagnosis is a list of Checks. Its OK method reports whether none failed.
// It marshals as `cindex doctor --json` prints it.
type Diagnosis = doctor.Report

// DiagnosisCheck is one finding: its Name, Result and Message, and the Grants that would mend it.
type DiagnosisCheck = doctor.Check

// Diagnose examines the connection, the server, PQS, the role's rights and the
// indexes. Whatever goes wrong, a failure to connect included, is a failed check.
func Diagnose(ctx context.Context, options Options) Diagnosis {
	return doctor.Run(ctx, options.URL, options.PQSSchema)
}
