package pg

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// ExecUnlimited runs a statement with no statement_timeout, even one that cannot be in a transaction and so cannot
// use SET LOCAL. All is sent at once, and a pooler keeps a session for its client until all that was sent is answered.
func ExecUnlimited(ctx context.Context, pool *pgxpool.Pool, statement string) error {
	return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		pipeline := conn.Conn().PgConn().StartPipeline(ctx)
		// An error skips the rest of its own group only.
		for _, group := range [][]string{{"BEGIN", "SET statement_timeout = 0", "COMMIT", statement}, {"RESET statement_timeout"}} {
			for _, sql := range group {
				pipeline.SendQueryParams(sql, nil, nil, nil, nil)
			}
			pipeline.SendPipelineSync()
		}
		if err := pipeline.Flush(); err != nil {
			return err
		}
		return pipeline.Close()
	})
}
