package authoring_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const typedAll = "every command has been typed"

// script turns blocks into what a reader types. A TOML block names its file in its first line.
func script(t *testing.T, blocks []block) string {
	t.Helper()
	var typed strings.Builder
	for _, b := range blocks {
		first, _, _ := strings.Cut(b.text, "\n")
		switch file, named := strings.CutPrefix(first, "# "); {
		case b.language == "sh":
			typed.WriteString(b.text)
		case b.language == "toml" && named:
			fmt.Fprintf(&typed, "cat > %s <<'END'\n%sEND\n", file, b.text)
		case b.language != "json":
			t.Fatalf("this block is neither commands, an answer nor a named file:\n%s", b.text)
		}
	}
	return typed.String()
}

// terminal types commands into a shell that stops at the first failure, which for curl
// includes an error status that lasts longer than a reader would wait for a server. It and its jobs end with the test.
func terminal(t *testing.T, p *harness.Project, dir, commands string) *harness.Process {
	t.Helper()
	const strict = "set -eo pipefail\ncurl() { command curl --fail-with-body --retry 90 --retry-delay 1 --retry-all-errors --silent --show-error --noproxy '*' \"$@\"; }\n"
	const killJobs = "trap 'kill $(jobs -p) 2>/dev/null' EXIT\n"
	shell := p.Command("bash", "-c", strict+killJobs+commands+"echo "+typedAll+"\nwait\n")
	shell.Dir, shell.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGTERM) }
	return p.StartCommand(shell)
}

// shown waits until the terminal's output matches pattern, and returns the last group.
func shown(t *testing.T, shell *harness.Process, pattern string) (text string) {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	harness.Eventually(t, func() error {
		if match := wanted.FindStringSubmatch(shell.Stdout()); match != nil {
			text = match[len(match)-1]
			return nil
		}
		if shell.Ended() {
			t.Fatalf("the shell ended without showing %s: %s", pattern, shell.Wait())
		}
		return errors.New("nothing like " + pattern + " in:\n" + shell.Stdout() + shell.Stderr())
	})
	return text
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// searchPath is a PATH that has cindex and the example consumer, and PostgreSQL's programs if they are not installed.
func searchPath(t *testing.T) string {
	t.Helper()
	folders := []string{t.TempDir(), os.Getenv("PATH")}
	if err := os.Symlink(harness.Binary(t), filepath.Join(folders[0], "cindex")); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-C", harness.Root(t), "-o", filepath.Join(folders[0], "consumer"), "./examples/consumers/go")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the consumer: %v\n%s", err, out)
	}
	if postgres := os.Getenv("CINDEX_PG_BIN"); postgres != "" {
		folders = append(folders, postgres)
	}
	return "PATH=" + strings.Join(folders, ":")
}
