-- What cindex knows about the Scan store.

-- The templates and choices that the Scan store keeps, each from the transaction that follows "after". '*' is every name.
CREATE TABLE IF NOT EXISTS cindex_internal.scan_kept (
  choice boolean NOT NULL,
  name   text NOT NULL,
  after  bigint NOT NULL,
  PRIMARY KEY (choice, name)
);

-- The interfaces whose choices Scan has shown, as Module:Entity. It does not name their packages.
CREATE TABLE IF NOT EXISTS cindex_internal.scan_interfaces (
  entity text PRIMARY KEY
);

-- The events whose payload Scan could not render. They are not in the store. A create has no choice.
CREATE TABLE IF NOT EXISTS cindex_internal.scan_unrendered (
  "offset"     bigint NOT NULL,
  node_id      integer NOT NULL,
  contract_id  text NOT NULL,
  template_fqn text NOT NULL,
  choice       text,
  error        text NOT NULL,
  PRIMARY KEY ("offset", node_id)
);
