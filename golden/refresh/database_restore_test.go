package refresh_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestPartyAddLetsTheRoleReadAfterARestoreWithoutGrants(t *testing.T) {
	t.Parallel()
	original, restored := harness.New(t, withPayments), harness.New(t, harness.NoStore)
	original.Ingest(harness.Tx(1, harness.Create(iou, "c", `{"amount": "7"}`).SignedBy("alice")))
	original.Refresh()
	role := original.PartyRole(false, "alice").Value("SELECT current_user")
	postgres, err := filepath.EvalSymlinks(filepath.Join(os.Getenv("CINDEX_PG_BIN"), "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	dump := filepath.Join(t.TempDir(), "dump")
	for _, line := range [][]string{
		{"pg_dump", "--format=custom", "--file", dump, original.Admin.URL},
		{"pg_restore", "--no-acl", "--dbname", restored.Admin.URL, dump},
	} {
		if out := restored.StartCommand(restored.Command(filepath.Join(filepath.Dir(postgres), line[0]), line[1:]...)).Wait(); out.Code != 0 {
			t.Fatal(out)
		}
	}
	restored.Run("party", "add", "alice", "--role", role, "--pqs-url", restored.Admin.URL)
	restored.Login(role, role).Expect("SELECT amount FROM ious", "7")
}
