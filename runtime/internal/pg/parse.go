package pg

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// How a password is written. Every message about a connection string ends with one of these, and quotes none of it.
const (
	adviceForURL   = "in a password, write @ as %40, / as %2F, ? as %3F, # as %23, & as %26, = as %3D, % as %25 and a space as %20"
	adviceForPairs = `give every key a value, and write a password in single quotes, with \' for a quote and \\ for a backslash`
)

var (
	urlStart = regexp.MustCompile(`^postgres(ql)?://`)
	// freeText matches the parameters of a URL whose values often hold an @.
	freeText    = regexp.MustCompile(`(^|&)(user|password|application_name|options|host|passfile|ssl(password|cert|key|rootcert))=[^&]*`)
	passwordKey = regexp.MustCompile(`(?i)password\s*=`)
	settingName = regexp.MustCompile(`^[\w.]+$`)
	// driverCause matches those of pgx's reasons that name a setting, without the value that follows.
	driverCause = regexp.MustCompile(`(invalid|unknown|cannot parse) (port|connect_timeout|pool_[a-z_]+|target_session_attrs|default_query_exec_mode)|` +
		`failed to read service|sslmode is invalid|unable to read (CA file|sslkey|cert)|failed to configure TLS$`)
)

// parse reads a connection string. The driver and the server quote hosts, names and settings in their
// errors, so it refuses a string in which a part of the password may have been taken for one of those.
func parse(text string) (*pgxpool.Config, error) {
	advice := adviceForPairs
	if start := urlStart.FindString(text); start != "" {
		if advice = adviceForURL; hasStrayAt(text[len(start):]) {
			return nil, malformed("it is not clear which @ ends the password", advice)
		}
	}
	config, err := pgxpool.ParseConfig(text)
	if err != nil {
		return nil, malformed(causeOf(err), advice)
	}
	if hasStrayPassword(&config.ConnConfig.Config) {
		return nil, malformed("a URL or a password stands where another value belongs", advice)
	}
	if passwordKey.MatchString(text) {
		hideUnknownSettings(&config.ConnConfig.Config, advice)
	}
	return config, nil
}

func malformed(cause, advice string) error {
	return errors.New("the PostgreSQL connection string is malformed: " + cause + "; " + advice)
}

func causeOf(err error) string {
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		bare := *failure
		bare.ConnString = ""
		if cause := driverCause.FindString(bare.Error()); cause != "" {
			return cause
		}
	}
	return "it looks like postgres://user:password@host:5432/database, or host=… user=… password=…"
}

// hasStrayAt is given a URL without its scheme. The driver ends the password at the first @, unless a / comes before it.
func hasStrayAt(rest string) bool {
	if end := strings.IndexAny(rest, "@/"); end >= 0 && rest[end] == '@' {
		if user, _, _ := strings.Cut(rest[:end], ":"); strings.Contains(user, "?") || strings.Contains(rest[:end], "?password=") {
			return true
		}
		rest = rest[end+1:]
	}
	address, query, _ := strings.Cut(rest, "?")
	return strings.Contains(address+freeText.ReplaceAllString(query, ""), "@")
}

// hasStrayPassword finds the likes of `user= password=x`, where the user is all that follows.
func hasStrayPassword(config *pgconn.Config) bool {
	values := []string{config.Host, config.User, config.Database}
	for _, other := range config.Fallbacks {
		values = append(values, other.Host)
	}
	for name, value := range config.RuntimeParams {
		if values = append(values, value); !settingName.MatchString(name) {
			return true
		}
	}
	return slices.ContainsFunc(values, func(value string) bool { return passwordKey.MatchString(value) || strings.Contains(value, "://") })
}

// hideUnknownSettings covers `password=one two=three`. Only the server knows that it has no setting "two".
func hideUnknownSettings(config *pgconn.Config, advice string) {
	const unknownSetting, invalidName = "42704", "42602"
	next := config.OnPgError
	config.OnPgError = func(conn *pgconn.PgConn, failure *pgconn.PgError) bool {
		starting := conn.PID() == 0
		if starting && (failure.Code == unknownSetting || failure.Code == invalidName || strings.HasPrefix(failure.Message, "unsupported startup parameter")) {
			failure.Message = "the connection string has a setting that the server does not know, which may be a part of the password; " + advice
		}
		return next(conn, failure)
	}
}
