package harness

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime"
)

var (
	clusterOptions = runtime.ClusterOptions{Settings: map[string]string{"timezone": TimeZone, "bytea_output": "escape"}}
	keptDir        string
)

// Configure replaces the cluster's settings, before any test uses it. Unless dir is
// empty the cluster's data lives there, and Kept databases last from run to run.
func Configure(options runtime.ClusterOptions, dir string) { clusterOptions, keptDir = options, dir }

// Kept is Prepared with a name for the database. Prepare does not run if an earlier
// run left one of that name.
func Kept(name string, prepare func(*Project)) Option {
	shared := &preparation{prepare: prepare, name: "kept_" + name}
	return func(kind *storeKind) { kind.prepared = shared }
}

// InPlace gives a project the Prepared or Kept database itself and not a copy, so
// later projects see what it changes.
func InPlace(kind *storeKind) { kind.inPlace = true }

// adoptKeptData restarts the new cluster on the kept data, and drops what the last run did not mean to keep.
func adoptKeptData() error {
	own, err := selectArray("SELECT ARRAY[current_setting('data_directory'), setting] FROM pg_config WHERE name = 'BINDIR'")
	if err != nil {
		return err
	}
	data, err := filepath.Abs(filepath.Join(keptDir, "data"))
	if err != nil {
		return err
	}
	if err := prepareKeptData(data, own[0], own[1]); err != nil {
		return err
	}
	setting := "data_directory = '" + strings.ReplaceAll(data, "'", "''") + "'\n"
	if err := os.WriteFile(filepath.Join(own[0], "postgresql.conf"), []byte(setting), 0o600); err != nil {
		return err
	}
	if err := cluster.Restart(context.Background()); err != nil {
		return err
	}
	drops, err := selectArray(`SELECT ARRAY(SELECT 'DROP DATABASE ' || datname FROM pg_database WHERE datname ~ '^(test|template)_\d+$')`)
	if err != nil {
		return err
	}
	return execute(cluster.URL(), drops...)
}

// prepareKeptData creates the data folder if need be, and gives it this run's password.
func prepareKeptData(data, temporary, binaries string) error {
	info, err := os.Stat(temporary)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	run := func(input, program string, args ...string) error {
		command := exec.Command(filepath.Join(binaries, program), args...)
		command.Dir, command.Stdin = temporary, strings.NewReader(input)
		if os.Geteuid() == 0 {
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
		}
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s in %s: %w\n%s", program, data, err, out)
		}
		return nil
	}
	if _, err := os.Stat(filepath.Join(data, "PG_VERSION")); err != nil {
		if err := errors.Join(os.MkdirAll(data, 0o755), os.Chown(data, int(owner.Uid), -1)); err != nil {
			return err
		}
		if err := run("", "initdb", "-D", data, "--username=postgres", "--auth=reject", "--encoding=UTF8", "--locale=C"); err != nil {
			return err
		}
	}
	address, err := url.Parse(cluster.URL())
	if err != nil {
		return err
	}
	password, _ := address.User.Password()
	return run("ALTER ROLE postgres PASSWORD '"+password+"'\n", "postgres", "--single", "-D", data, "postgres")
}

// selectArray returns the text array that a query selects as the superuser.
func selectArray(sql string, args ...any) (values []string, err error) {
	err = withConnection(cluster.URL(), func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, sql, args...).Scan(&values)
	})
	return values, err
}
