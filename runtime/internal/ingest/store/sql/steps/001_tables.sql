-- The types and tables of the local store, in the shape that PQS gives them.
-- Like every script here it is a Go template, where .Modern is false for the
-- 3.4 dialect, and it names no schema, so that it loads into any.

-- Only a local store has this table. Whoever changes history locks it first.
CREATE TABLE __cindex_store (
    format  integer NOT NULL,
    dialect text NOT NULL
);

-- The service that fills the store, and where it continues. Files and synthetic ledgers leave no row.
CREATE TABLE __cindex_source (
    source     text PRIMARY KEY,
    checkpoint jsonb NOT NULL,
    -- A reset has removed transactions that the checkpoint counts.
    rewound    boolean NOT NULL DEFAULT false
);

-- The choices that a filter names and no exercise has shown yet. Their "consuming" is a guess.
CREATE TABLE __cindex_expected_choices (pk bigint PRIMARY KEY);

CREATE TYPE event_id AS ("offset" bigint, node_id integer);
CREATE TYPE checkpoint AS ("offset" bigint, ix bigint);
CREATE TYPE trace_context AS (trace_parent text, trace_state text);
CREATE TYPE __payload_type AS ENUM ('template', 'interface');
CREATE TYPE contract_summary AS (template_fqn text, payload_type __payload_type, count bigint);

-- PQS skips creating its own types when any schema has one with the name that
-- it gives this enum, so ours has another.
CREATE TYPE __event_kind AS ENUM ('create', 'archive', 'exercise');

CREATE TYPE contract AS (
    template_fqn          text,
    payload_type          __payload_type,
    create_event_pk       bigint,
    create_event_id       event_id,
    created_at_ix         bigint,
    created_at_offset     bigint,
    archive_event_pk      bigint,
    archive_event_id      event_id,
    archived_at_ix        bigint,
    archived_at_offset    bigint,
    life_ix               int8range,
    contract_id           text,
    payload               jsonb,
    contract_key          jsonb,
    metadata              bytea,
    created_effective_at  timestamptz,
    archived_effective_at timestamptz,
    redaction_id          text,
    package_name          text,
    package_version       text,
    package_id            text,
    signatories           text[],
    observers             text[],
    witnesses             text[],
    divulged_only         boolean
    {{- if .Modern}},
    creation_package_id   text,
    contract_key_hash     bytea
    {{- end}}
);

CREATE TYPE exercise AS (
    template_fqn            text,
    choice_fqn              text,
    choice                  text,
    consuming               boolean,
    exercise_event_pk       bigint,
    exercise_event_id       event_id,
    exercised_at_ix         bigint,
    exercised_at_offset     bigint,
    contract_id             text,
    argument                jsonb,
    result                  jsonb,
    exercised_effective_at  timestamptz,
    redaction_id            text,
    package_name            text,
    package_version         text,
    package_id              text,
    signatories             text[],
    observers               text[],
    controllers             text[],
    last_descendant_node_id integer,
    witnesses               text[]
);

-- The private tables are the same in both dialects. The functions hide what 3.4 lacks.
CREATE TABLE __transactions (
    ix                        bigint PRIMARY KEY,
    "offset"                  bigint NOT NULL,
    transaction_id            text,
    effective_at              timestamptz,
    workflow_id               text,
    domain_id                 text,
    trace_context             trace_context,
    external_transaction_hash bytea,
    paid_traffic_cost         bigint
);
CREATE UNIQUE INDEX ON __transactions ("offset", ix);
CREATE INDEX ON __transactions USING hash (transaction_id);
CREATE INDEX ON __transactions USING brin (effective_at);
CREATE INDEX ON __transactions USING hash (external_transaction_hash) WHERE external_transaction_hash IS NOT NULL;

CREATE TABLE __events (
    pk       bigint PRIMARY KEY,
    tx_ix    bigint NOT NULL,
    event_id event_id NOT NULL,
    type     __event_kind NOT NULL
);
CREATE INDEX ON __events (event_id);
CREATE INDEX ON __events (tx_ix);

CREATE TABLE __packages (
    pk      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name    text NOT NULL,
    version text NOT NULL,
    id      text NOT NULL
);
CREATE INDEX ON __packages USING hash (id);

CREATE TABLE __contract_tpe (
    pk           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    payload_type __payload_type NOT NULL,
    aliases      text[] NOT NULL,
    package_name text NOT NULL,
    module_name  text NOT NULL,
    entity_name  text NOT NULL,
    template_fqn text GENERATED ALWAYS AS (package_name || ':' || module_name || ':' || entity_name) STORED
);
CREATE INDEX ON __contract_tpe USING gin (aliases);

CREATE TABLE __exercise_tpe (
    pk           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    aliases      text[] NOT NULL,
    package_name text NOT NULL,
    module_name  text NOT NULL,
    entity_name  text NOT NULL,
    choice       text NOT NULL,
    consuming    boolean NOT NULL,
    template_fqn text GENERATED ALWAYS AS (package_name || ':' || module_name || ':' || entity_name) STORED,
    choice_fqn   text GENERATED ALWAYS AS (package_name || ':' || module_name || ':' || entity_name || ':' || choice) STORED
);
CREATE INDEX ON __exercise_tpe USING gin (aliases);

CREATE TABLE __contract_implements (
    template_pk  bigint,
    interface_pk bigint,
    PRIMARY KEY (template_pk, interface_pk)
);

-- One row for the template and one for each interface view. No unique key.
CREATE TABLE __contracts (
    tpe_pk              bigint NOT NULL,
    create_event_pk     bigint,
    created_at_ix       bigint,
    archive_event_pk    bigint,
    archived_at_ix      bigint,
    life_ix             int8range GENERATED ALWAYS AS (int8range(created_at_ix, archived_at_ix)) STORED,
    contract_id         text NOT NULL,
    payload             jsonb,
    contract_key        jsonb,
    metadata            bytea,
    redaction_id        text,
    package_pk          bigint,
    signatories         text[],
    observers           text[],
    witnesses           text[],
    divulged_only       boolean NOT NULL DEFAULT false,
    creation_package_id text,
    contract_key_hash   bytea
) PARTITION BY LIST (tpe_pk);
CREATE INDEX ON __contracts (created_at_ix) INCLUDE (tpe_pk);
CREATE INDEX ON __contracts (archived_at_ix) INCLUDE (tpe_pk);
CREATE INDEX ON __contracts (create_event_pk);
CREATE INDEX ON __contracts (archive_event_pk);
CREATE INDEX ON __contracts (package_pk);
CREATE INDEX ON __contracts USING hash (contract_id);
CREATE INDEX ON __contracts USING gist (life_ix) INCLUDE (tpe_pk) WHERE NOT divulged_only;

CREATE TABLE __exercises (
    tpe_pk                  bigint NOT NULL,
    contract_tpe_pk         bigint NOT NULL,
    exercise_event_pk       bigint,
    exercised_at_ix         bigint,
    contract_id             text NOT NULL,
    argument                jsonb,
    result                  jsonb,
    redaction_id            text,
    package_pk              bigint,
    controllers             text[],
    last_descendant_node_id integer,
    witnesses               text[]
) PARTITION BY LIST (tpe_pk);
CREATE INDEX ON __exercises (exercised_at_ix) INCLUDE (tpe_pk);
CREATE INDEX ON __exercises (exercise_event_pk);
CREATE INDEX ON __exercises (package_pk);
CREATE INDEX ON __exercises USING hash (contract_id);

-- Archives that wait for their create. tpe_pk is the template's.
CREATE TABLE __tmp_archived_contracts (
    tpe_pk           bigint NOT NULL,
    contract_id      text NOT NULL,
    archive_event_pk bigint NOT NULL,
    archived_at_ix   bigint NOT NULL
);
CREATE INDEX ON __tmp_archived_contracts (archived_at_ix);

-- Everything at or below the watermark is complete.
CREATE TABLE __watermark (
    ix          bigint,
    "offset"    bigint,
    instance_id text
);
{{- if .Modern}}
INSERT INTO __watermark DEFAULT VALUES;
{{- end}}

CREATE TABLE __pruning_metadata (pruned_offset bigint);
INSERT INTO __pruning_metadata DEFAULT VALUES;
