// Package golden holds the tests that cross package borders. It exports nothing.
//
// The folder cases pins the SQL and the messages of the compiler, one folder for
// each case, and executes that SQL. The folder ledgers takes whole ledgers through
// compile, migrate, refresh and query. Both stand on internal/harness, which
// gives each test a database of its own in a real PostgreSQL.
package golden
