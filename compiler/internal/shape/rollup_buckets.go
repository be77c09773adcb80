package shape

import (
	"fmt"
	"strconv"

	sql "github.com/cindex-project/cindex/sqlgen"
)

// bucket gives the start of the span that holds a time. That of a start is itself.
func (u Rollup) bucket(at sql.Expr) sql.Expr {
	b := u.Bucket
	switch number := func(n int) sql.Expr { return sql.Keyword(strconv.Itoa(n)) }; {
	case b.Months > 0:
		return Fixed("month_bucket", at, sql.String(b.TimeZone), number(b.Months))
	case b.Weeks:
		return Fixed("day_bucket", at, sql.String(b.TimeZone), number(b.Days), sql.String("1970-01-05"))
	case b.Days > 0:
		return Fixed("day_bucket", at, sql.String(b.TimeZone), number(b.Days), sql.String("1970-01-01"))
	}
	return sql.Fn("date_bin", sql.Keyword(fmt.Sprintf("interval '%d seconds'", b.Seconds)), at, epoch)
}

// checkZone makes the migration fail, and not the first window, in a PostgreSQL that lacks the time zone.
func (u Rollup) checkZone() []sql.Statement {
	if u.Bucket == nil || u.Bucket.TimeZone == "" {
		return nil
	}
	return []sql.Statement{sql.Select{Columns: []sql.Column{{Value: u.bucket(epoch)}}}}
}
