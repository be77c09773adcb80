package bench

import (
	"net/http"
	"os"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/golden/pgtest"
)

// schedule leaves one cindex running from 20% to 90% of the run, so that a leak has time to show.
var schedule = []struct {
	percent time.Duration
	name    string
	do      func(*soak)
}{
	{5, "cindex stopped", (*soak).terminate},
	{10, "cindex killed", (*soak).kill},
	{15, "PostgreSQL crashed", (*soak).crash},
	{20, "cindex killed", (*soak).kill},
	{55, "PostgreSQL crashed", (*soak).crash},
	{90, "cindex stopped", (*soak).terminate},
	{93, "PostgreSQL crashed", (*soak).crash},
	{96, "cindex killed", (*soak).kill},
}

func (s *soak) terminate() { s.server.stop(syscall.SIGTERM); s.server.start() }
func (s *soak) kill()      { s.server.stop(os.Kill); s.server.start() }
func (s *soak) crash()     { pgtest.Crash(s.t) }

var servedAt = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// server is `cindex serve --refresh`. Nothing starts it again unless the schedule stopped it.
type server struct {
	t       *testing.T
	project *harness.Project
	process *harness.Process
	// url is nil between two processes, when the port may be someone else's.
	url atomic.Pointer[string]
}

func (s *server) start() {
	s.process = s.project.Start("serve", "--refresh", "--listen", "127.0.0.1:0")
	s.process.AwaitOutput("http://127.0.0.1:")
	url := servedAt.FindString(s.process.Stderr())
	// Until it answers it is still starting, and a database that goes away ends it.
	response, err := http.Get(url + "/v1/health")
	if err != nil {
		s.t.Fatal(err)
	}
	_ = response.Body.Close()
	s.url.Store(&url)
}

func (s *server) stop(signal os.Signal) {
	s.url.Store(nil)
	if s.process.Ended() {
		s.t.Fatalf("cindex ended by itself: %s", s.process.Wait())
	}
	outcome := s.process.Stop(signal)
	if signal != os.Kill && outcome.Code != 0 {
		s.t.Errorf("cindex did not stop cleanly: %s", outcome)
	} else if s.t.Failed() {
		s.t.Logf("the log of cindex ends with:\n%s", outcome.Stderr[max(0, len(outcome.Stderr)-2000):])
	}
}
