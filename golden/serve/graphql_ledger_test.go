package serve_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestLedgerWide(t *testing.T) {
	t.Parallel()
	nobody := harness.New(t, coinLedger).ServeAuth()
	alice, bob, carol := nobody.As("alice"), nobody.As("bob"), nobody.As("carol")
	const (
		life  = `{contractLifecycle(contractId:"a1"){currentStatus events{eventType offset choiceName}}}`
		stats = `{templateStats{templateId activeCount archivedCount exerciseCount} health{status offset lag activeCount}}`
		born  = `{'contractLifecycle':{'currentStatus':'archived','events':[{'eventType':'create','offset':'1','choiceName':null},`
		spent = `{'eventType':'archive','offset':'4','choiceName':'Spend'}]}}`
	)
	for _, c := range []struct {
		as          *harness.Server
		query, want string
	}{
		{nobody, `{activeContracts{status} exercises{offset} partyActivity(party:"alice"){offset}}`, `{'activeContracts':[],'exercises':[],'partyActivity':[]}`},
		{nobody, stats, `{'templateStats':[],'health':{'status':'ok','offset':'4','lag':'0','activeCount':'0'}}`},
		{bob, stats, `{'templateStats':[{'templateId':'app:Main:Coin','activeCount':'1','archivedCount':'1','exerciseCount':'1'}],` +
			`'health':{'status':'ok','offset':'4','lag':'0','activeCount':'1'}}`},
		{bob, `{activeContracts{contractId status payload signatories archivedAt}}`,
			`{'activeContracts':[{'contractId':'b1','status':'active','payload':{'n':7,'owner':'bob','amount':'7'},'signatories':['bob'],'archivedAt':null}]}`},
		{alice, `{activeContracts(templateId:"app:Main:Coin",limit:1){contractId cursor}}`, `{'activeContracts':[{'contractId':'a2','cursor':'1:1'}]}`},
		{alice, `{activeContracts(after:"1:1"){contractId}}`, `{'activeContracts':[{'contractId':'a3'}]}`},
		{alice, `{activeContracts(party:"bob",asOf:3){contractId}}`, `{'activeContracts':[{'contractId':'a1'}]}`},
		{alice, `{contract(contractId:"b1"){status}}`, `{'contract':null}`},
		{carol, `{activeContracts{status} contract(contractId:"c1"){status}}`, `{'activeContracts':[],'contract':{'status':'divulged'}}`},
		{alice, life, born + `{'eventType':'exercise','offset':'3','choiceName':'Peek'},` + spent},
		{bob, life, born + spent},
		{carol, life, `{'contractLifecycle':null}`},
		{bob, `{partyActivity(party:"bob",limit:2){eventType cursor}}`, `{'partyActivity':[{'eventType':'archive','cursor':'4:0'},{'eventType':'create','cursor':'2:0'}]}`},
		{bob, `{partyActivity(after:"2:0"){contractId}}`, `{'partyActivity':[{'contractId':'a1'}]}`},
		{alice, `{exercises(choiceName:"Peek"){consuming actingParties}}`, `{'exercises':[{'consuming':false,'actingParties':['alice']}]}`},
	} {
		expectData(t, c.as, c.query, "", c.want)
	}
}
