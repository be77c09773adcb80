package ledger

import "context"

// UnlessStopped drops the error of a follower whose context ended: that is how it is meant to stop.
func UnlessStopped(ctx context.Context, follow bool, err error) error {
	if follow && ctx.Err() != nil {
		return nil
	}
	return err
}
