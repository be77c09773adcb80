package serve_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	depositsFilter = `name = "deposits"
source = "exercises"
version = 2
where = '.choice == "Deposit"'
[select]
owner = '.argument.owner'
`
	quickRetries = `, min_backoff = "10ms", max_backoff = "50ms", max_attempts = 100000`
	byOffset     = `SELECT "offset" || ' ' || state FROM cindex_internal.deliveries ORDER BY id`
)

func deposit(rules, owner string) harness.Event {
	return harness.Exercise(note, "Deposit", rules, `{"owner": "`+owner+`"}`, `{}`)
}

func deposits(t *testing.T, transactions ...harness.Transaction) *harness.Project {
	p := harness.New(t)
	p.Ingest(harness.Tx(1, textNote("rules"), textNote("other")))
	p.Ingest(transactions...)
	p.Install(depositsFilter)
	p.Refresh()
	return p
}

func atOffset(offset int) func(harness.Posted) bool {
	return func(e harness.Posted) bool { return strings.Contains(e.Body, fmt.Sprintf(`"offset":%d,`, offset)) }
}

func TestOrderByAndGivingUp(t *testing.T) {
	t.Parallel()
	receiver, status := switchable(t, 500, atOffset(2))
	p := deposits(t, harness.Tx(2, deposit("rules", "ann-private")), harness.Tx(3, deposit("rules", "bo")),
		harness.Tx(4, deposit("other", "ann-private")), harness.Tx(5, deposit("rules", "bo")))
	hook := receiver.Subscription("all", "deposits", "beginning", quickRetries)
	p.ConfigureWebhooks(hook + "order_by = 'ownr'")
	for _, line := range []string{"validate filters", "subscriptions"} {
		if out := p.TryRun(strings.Fields(line)...); out.Code != 1 || !strings.Contains(out.Stderr, "selects no such column") {
			t.Errorf("%s: %s", line, out)
		}
	}
	p.ConfigureWebhooks(hook + "order_by = 'owner'")
	serve(t, p)
	p.Await(byOffset, "2 pending", "3 delivered", "4 pending", "5 delivered")
	first := p.Value("SELECT min(id) FROM cindex_internal.deliveries")
	if w := expectWebhook(t, p, "failing", "give-up "+first); w.Lag != 4 {
		t.Errorf("%+v", w)
	}
	p.Expect("SELECT count(*) FROM cindex_internal.deliveries AS d WHERE d::text LIKE '%private%'", "0")
	p.Expect(byOffset, "2 pending", "3 delivered", "4 pending", "5 delivered")

	p.Run("deliveries", "give-up", first)
	p.Await(byOffset, "2 dead", "3 delivered", "4 delivered", "5 delivered")
	if out := p.TryRun("deliveries", "give-up", first); out.Code != 1 {
		t.Error(out)
	}
	p.Expect("SELECT target FROM cindex_internal.audit WHERE action = 'give up'", "all")
	status.Store(200)
	p.Run("deliveries", "retry", first)
	receiver.Await(4)

	p.Install(strings.Replace(depositsFilter, "owner =", "holder =", 1))
	p.Refresh()
	p.Ingest(harness.Tx(6, deposit("rules", "bo")))
	p.Refresh()
	expectWebhook(t, p, "stalled", "no longer has the column owner")
}

// Random events, failures, retries and givings-up go through the queue's own functions.
func TestTheQueueKeepsEveryOrderAndLeavesNothingWaiting(t *testing.T) {
	t.Parallel()
	p := project(t)
	p.Exec(`DO $$
DECLARE
  some_id bigint;
  wrong text;
BEGIN
  PERFORM setseed(0.5);
  INSERT INTO cindex_internal.subscriptions (name, indexes, settings) VALUES ('h', '{}', '{}');
  INSERT INTO cindex_internal.webhooks (subscription, revision, queued_through) VALUES ('h', 1, '');
  FOR step IN 1..1500 LOOP
    CASE floor(random() * 8)::integer
    WHEN 0 THEN
      PERFORM cindex_internal.queue_deliveries('h', NULL, NULL, NULL, jsonb_agg(jsonb_build_object('id', 'e', 'offset', floor(random() * 9)::integer,
        'contract_id', floor(random() * 3)::text, 'kind', CASE WHEN random() < 0.8 THEN 'exercised' ELSE 'archived' END,
        'lane', CASE WHEN random() < 0.85 THEN floor(random() * 5)::integer END))) FROM generate_series(1, 3);
    WHEN 1, 2 THEN
      PERFORM cindex_internal.take_deliveries('h', '{}', 's', 3, '1 hour', '{}', false);
    WHEN 3, 4, 5 THEN
      PERFORM cindex_internal.settle_deliveries('h', 's', coalesce(jsonb_agg(jsonb_build_object('id', id, 'failures', 1, 'wait', 0, 'attempt', '{}'::jsonb,
        'state', (ARRAY['delivered', 'delivered', 'delivered', 'pending', 'dead'])[1 + floor(random() * 5)]) ORDER BY random()), '[]'))
      FROM cindex_internal.deliveries WHERE taken_by IS NOT NULL AND random() < 0.7;
    WHEN 6 THEN
      SELECT id INTO some_id FROM cindex_internal.deliveries WHERE state IN ('dead', 'pending') ORDER BY random() LIMIT 1;
      PERFORM cindex_internal.retry_delivery(some_id);
    ELSE
      SELECT id INTO some_id FROM cindex_internal.deliveries WHERE state = 'pending' AND random() < 0.05 LIMIT 1;
      PERFORM cindex_internal.give_up_delivery(some_id, '');
    END CASE;
    WITH d AS (SELECT * FROM cindex_internal.deliveries WHERE state = 'pending')
    SELECT min(a::text) INTO wrong FROM d AS a, LATERAL (
      SELECT count(*) FILTER (WHERE b.taken_by IS NOT NULL) AS in_hand, count(*) FILTER (WHERE b.id < a.id) AS earlier FROM d AS b
      WHERE b.id <> a.id AND (a.lane = b.lane OR a.contract_id = b.contract_id
        AND (a.lane IS NULL OR b.lane IS NULL OR a.kind <> 'exercised' OR b.kind <> 'exercised'))) AS rivals
    WHERE CASE WHEN a.taken_by IS NOT NULL THEN in_hand > 0 ELSE (a.due_at IS NOT NULL) <> (in_hand + earlier = 0) END;
    IF wrong IS NOT NULL THEN
      RAISE 'step %: % is out of turn', step, wrong;
    END IF;
  END LOOP;
END $$`)
	p.Expect("SELECT count(*) > 200 FROM cindex_internal.deliveries WHERE state = 'delivered'", "t")
}

func TestADeliveryCostsTheSameHoweverManyWait(t *testing.T) {
	t.Parallel()
	p := project(t)
	const queue = `SELECT cindex_internal.queue_deliveries('h', NULL, NULL, NULL, jsonb_agg(jsonb_build_object(
		'id', 'e', 'offset', n, 'kind', 'exercised', 'contract_id', %s, 'lane', %s))) FROM generate_series(1, %d) AS n`
	p.Exec(`INSERT INTO cindex_internal.subscriptions (name, indexes, settings) VALUES ('h', '{}', '{}');
		INSERT INTO cindex_internal.webhooks (subscription, revision, queued_through) VALUES ('h', 1, '')`)
	p.Exec(fmt.Sprintf(queue, "'busy'", "NULL", 3000))
	p.Exec(fmt.Sprintf(queue, "'rules'", "0", 3000))
	for _, first := range []string{"SELECT", "ANALYZE cindex_internal.deliveries"} {
		p.Exec(first)
		p.Exec("BEGIN")
		const read = "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE starts_with(relname, 'deliveries')"
		before := p.Value(read)
		p.Exec(fmt.Sprintf(queue, "n::text", "NULL", 100))
		p.Exec(fmt.Sprintf(queue, "'rules'", "n", 100))
		p.Expect(`SELECT count(*) FROM cindex_internal.take_deliveries('h', '{}', 's', 512, '1 hour', '{}', false)`, "202")
		p.Exec(`SELECT cindex_internal.settle_deliveries('h', 's', jsonb_agg(jsonb_build_object('id', id, 'failures', 0, 'wait', 0, 'state', 'delivered')))
			FROM cindex_internal.deliveries WHERE subscription = 'h' AND taken_by IS NOT NULL`)
		// Any step that walked a line would read thousands for each delivery.
		if rows := p.Value("SELECT (" + read + ") - " + before); p.Value("SELECT "+rows+" BETWEEN 202 AND 202 * 40") != "t" {
			t.Errorf("after %s, 202 deliveries read %s rows", first, rows)
		}
		p.Exec("COMMIT")
	}
}

func TestALongLineBehindOneFailureStopsNoOtherContract(t *testing.T) {
	t.Parallel()
	receiver, status := switchable(t, 500, atOffset(2))
	line := make([]harness.Event, 10_100)
	for i := range line {
		line[i] = deposit("rules", "bo")
	}
	p := deposits(t, harness.Tx(2, deposit("rules", "ann")), harness.Tx(3, line...), harness.Tx(4, deposit("other", "cy")))
	p.ConfigureWebhooks(receiver.Subscription("all", "deposits", "beginning", quickRetries))
	serve(t, p)
	expectAccepted(t, receiver, "other exercised")
	status.Store(200)
	receiver.Await(100)
}

func TestAReceiverThatTakesOneRequestAtATime(t *testing.T) {
	t.Parallel()
	// This is 0.7 s under the default timeout, five times as fast.
	var busy sync.Mutex
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int {
		busy.Lock()
		defer busy.Unlock()
		time.Sleep(140 * time.Millisecond)
		return http.StatusOK
	})
	p := project(t, churn(70)[0])
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, timeout = "3s"`))
	serve(t, p)
	p.Await("SELECT delivered FROM cindex_internal.webhooks", "70")
	p.Expect("SELECT failed_attempts FROM cindex_internal.webhooks", "0")
}
