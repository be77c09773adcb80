package harness

// PublishAllTables creates a publication under which a table with no replica identity takes no update or delete.
func (p *Project) PublishAllTables() { p.Admin.Exec("CREATE PUBLICATION everything FOR ALL TABLES") }

// ExpectReplicaIdentities reports each published table that has none.
func (p *Project) ExpectReplicaIdentities() {
	p.t.Helper()
	p.Admin.Expect("SELECT count(*) > 30 FROM pg_publication_tables", "t")
	p.Admin.Expect(`SELECT c.oid::regclass FROM pg_publication_tables AS t
		JOIN pg_class AS c ON (c.relnamespace::regnamespace::text, c.relname) = (quote_ident(t.schemaname), t.tablename)
		WHERE c.relreplident <> 'f' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)`)
}
