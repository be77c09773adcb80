package apply

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// ternLock is the key of the advisory lock that the tern program holds while it migrates.
const ternLock = 9628173550095224

// lockSQL tries for that lock. Failing that, it gives a process that holds it, and whether its role could be migrating.
const lockSQL = `
	SELECT taken, holder.pid, holder.migrates FROM pg_try_advisory_xact_lock($1::bigint) AS taken LEFT JOIN LATERAL (
		SELECT l.pid, pg_has_role(a.usesysid, current_user, 'MEMBER') OR has_database_privilege(a.usesysid, l.database, 'CREATE') AS migrates
		FROM pg_locks AS l JOIN pg_database AS d ON d.oid = l.database LEFT JOIN pg_stat_activity AS a ON a.pid = l.pid
		WHERE NOT taken AND l.granted AND l.locktype = 'advisory' AND d.datname = current_database()
			AND (l.classid::bigint, l.objid::bigint, l.objsubid) = ($1 >> 32, $1 & 4294967295, 1)
		ORDER BY migrates DESC NULLS LAST LIMIT 1
	) AS holder ON true`

const lockInterval = 100 * time.Millisecond

// locked runs work in a transaction that tern does not overlap. tern's library would lock the session, which
// behind a pooler is not ours to unlock. Any role can hold the lock, so only one that could be migrating is
// waited for. Another keeps tern out as well as we would, and the version table's row keeps out another cindex.
func (s *session) locked(ctx context.Context, work func(pgx.Tx) error) error {
	for done, said := false, false; ; {
		err := pgx.BeginFunc(ctx, s.conn, func(tx pgx.Tx) error {
			var taken bool
			var holder *int32
			var migrates *bool
			if err := tx.QueryRow(ctx, lockSQL, ternLock).Scan(&taken, &holder, &migrates); err != nil {
				return err
			}
			if done = taken || migrates != nil && !*migrates; done {
				return work(tx)
			}
			if holder != nil && !said {
				said = true
				s.Logger.Warn("waiting for another migration, which holds tern's lock", "process", *holder)
			}
			return nil
		})
		if err != nil || done {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockInterval):
		}
	}
}
