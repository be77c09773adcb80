package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
)

var binaryDir string

// buildBinary leaves cgo out, which links far faster and must give the same SQL.
// `make test` builds it once for all packages.
var buildBinary = sync.OnceValues(func() (path string, err error) {
	if path = os.Getenv("CINDEX_TEST_BINARY"); path != "" {
		return path, nil
	}
	if binaryDir, err = os.MkdirTemp("", "cindex-binary-"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "cindex")
	_, err = goCommand("build", "-buildvcs=false", "-ldflags=-w", "-o", path, "./cmd/cindex")
	return path, err
})

var buildTern = sync.OnceValues(func() (string, error) { return goCommand("tool", "-n", "tern") })

func removeBinary() error { return os.RemoveAll(binaryDir) }

func goCommand(args ...string) (string, error) {
	root, err := corpus.Root()
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Env, command.Stderr = root, append(os.Environ(), "CGO_ENABLED=0"), &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// Binary returns the path of cindex, which is built once for all tests of a package.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildBinary()
	must(t, err)
	return path
}

// Command prepares a program to run in the project's folder, with CINDEX_PQS_URL
// set for cindex's role. No setting of the person who runs the tests reaches it.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), program, args...)
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "CINDEX_") || strings.HasPrefix(pair, "PG") || strings.HasPrefix(pair, "TERN_")
	})
	own := []string{"CINDEX_PQS_URL=" + p.URL, "XDG_CONFIG_HOME=" + filepath.Join(p.Dir, ".config"), "TZ=" + TimeZone}
	if counters := os.Getenv("CINDEX_TEST_COVERAGE"); counters != "" {
		own = append(own, "GOCOVERDIR="+counters)
	}
	for name, value := range p.Params {
		own = append(own, "CINDEX_PARAM_"+name+"="+value)
	}
	command.Dir, command.Env = p.Dir, slices.Concat(inherited, own, p.Env)
	return command
}

// Outcome is what a program that has ended left behind.
type Outcome struct {
	Stdout, Stderr string
	// Code is the exit status, or -1 when a signal killed the program.
	Code int
}

// String gives the whole outcome, for a test's message.
func (o Outcome) String() string {
	return fmt.Sprintf("exit status %d\nstdout:\n%s\nstderr:\n%s", o.Code, o.Stdout, o.Stderr)
}

// Run runs cindex, which must succeed. Its arguments can name "filters" and "migrations".
func (p *Project) Run(args ...string) Outcome {
	p.t.Helper()
	outcome := p.TryRun(args...)
	if outcome.Code != 0 {
		p.t.Fatalf("cindex %s: %s", strings.Join(args, " "), outcome)
	}
	return outcome
}

// TryRun runs cindex, whatever its exit status.
func (p *Project) TryRun(args ...string) Outcome {
	p.t.Helper()
	return p.Start(args...).Wait()
}

// Start starts cindex. It is killed when the test ends.
func (p *Project) Start(args ...string) *Process {
	p.t.Helper()
	return p.StartCommand(p.Command(Binary(p.t), args...))
}

// StartCommand starts a program that Command prepared.
func (p *Project) StartCommand(command *exec.Cmd) *Process {
	p.t.Helper()
	process := &Process{t: p.t, command: command, done: make(chan struct{})}
	command.Stdout, command.Stderr = &process.stdout, &process.stderr
	must(p.t, command.Start())
	go func() {
		_ = command.Wait() // Outcome carries the exit status.
		close(process.done)
	}()
	p.t.Cleanup(func() { <-process.done })
	return process
}

// Process is a running program.
type Process struct {
	t              testing.TB
	command        *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

// Stdout returns the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns the standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// AwaitOutput waits until either stream holds text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	Eventually(p.t, func() error {
		ended := p.Ended()
		if strings.Contains(p.Stdout(), text) || strings.Contains(p.Stderr(), text) {
			return nil
		}
		if ended {
			p.t.Fatalf("the program ended without printing %q: %s", text, p.Wait())
		}
		return fmt.Errorf("no %q in:\n%s%s", text, p.Stdout(), p.Stderr())
	})
}

// Ended reports whether the program has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Stop sends a signal, such as os.Interrupt or os.Kill, and waits for the end.
func (p *Process) Stop(signal os.Signal) Outcome {
	p.t.Helper()
	if err := p.command.Process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
		must(p.t, err)
	}
	return p.Wait()
}

// Wait waits for the program to end.
func (p *Process) Wait() Outcome {
	<-p.done
	return Outcome{Stdout: p.Stdout(), Stderr: p.Stderr(), Code: p.command.ProcessState.ExitCode()}
}

// output is a buffer that can be read while a program writes to it.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
