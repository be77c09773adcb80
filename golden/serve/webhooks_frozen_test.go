//go:build unix

package serve_test

import (
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestAnotherServerTakesOverFromAFrozenOne(t *testing.T) {
	t.Parallel()
	var asked atomic.Bool
	reached := make(chan struct{})
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int {
		if asked.Swap(true) {
			return http.StatusOK
		}
		close(reached)
		<-t.Context().Done()
		return http.StatusInternalServerError
	})
	p := project(t, harness.Tx(1, textNote("a")), harness.Tx(2, archive("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	first := p.Command(harness.Binary(t), "serve", "--listen", "127.0.0.1:0")
	p.StartCommand(first)
	p.Await("SELECT count(taken_by) FROM cindex_internal.deliveries", "1")
	<-reached
	if err := first.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	serve(t, p)
	expectAccepted(t, receiver, "a created", "a archived")
	p.Await("SELECT jsonb_array_length(attempts) FROM cindex_internal.deliveries ORDER BY id", "2", "1")
}
