package runtime

import (
	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/catalog/operate"
	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
	"github.com/cindex-project/cindex/runtime/internal/ingest/participant"
	"github.com/cindex-project/cindex/runtime/internal/ingest/pqs"
	"github.com/cindex-project/cindex/runtime/internal/ingest/scan"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/runtime/internal/ingest/synthetic"
	"github.com/cindex-project/cindex/runtime/internal/inspect/doctor"
	"github.com/cindex-project/cindex/runtime/internal/inspect/explore"
	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/inspect/verify"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/party"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/refresh"
	"github.com/cindex-project/cindex/runtime/internal/serve"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/serve/graphql"
	"github.com/cindex-project/cindex/runtime/internal/serve/openapi"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

// Operating the indexes.
type (
	// RefreshOptions says what to refresh, and how.
	RefreshOptions = refresh.Options
	// Resolution is an operator's answer to what holds up an index.
	Resolution = operate.Resolution
	// DropOptions narrows what Drop deletes.
	DropOptions = operate.DropOptions
	// ExpireOptions says which indexes' retention to apply.
	ExpireOptions = operate.ExpireOptions
	// Expired is what retention removed from one index.
	Expired = operate.Expired
	// Parameter is a parameter's stored and configured value.
	Parameter = operate.Parameter
)

// The resolutions, and the states of a parameter that a command acts on.
const (
	AcceptGap        = operate.AcceptGap
	AcceptSchema     = operate.AcceptSchema
	CarryRows        = operate.CarryRows
	DiscardRows      = operate.DiscardRows
	ParameterDiffers = operate.ParameterDiffers
	ParameterPending = operate.ParameterPending
	ParameterUnused  = operate.ParameterUnused
)

// Inspecting.
type (
	// Records is a source that is read with no migration installed.
	Records = explore.Source
	// Progress is how far some long work has come.
	Progress = pace.Progress
	// Status is what `cindex status` prints.
	Status = status.Report
	// IndexStatus is one index of a Status.
	IndexStatus = status.Index
	// Diagnosis is what `cindex doctor` prints.
	Diagnosis = doctor.Report
	// PendingMigrations lists the files of a folder that the database lacks.
	PendingMigrations = doctor.Pending
	// Verification is what `cindex verify` prints.
	Verification = verify.Report
	// Type is a template, an interface or a choice.
	Type = explore.Type
	// Range is the offsets to read.
	Range = explore.Range
	// RecordQuery is the SQL that reads records.
	RecordQuery = explore.Query
	// RecordError is an expression's failure on one record.
	RecordError = explore.RecordError
	// RunOptions says what `cindex run` reads.
	RunOptions = explore.RunOptions
	// PreviewOptions says what `cindex preview` reads.
	PreviewOptions = explore.PreviewOptions
)

// Ingesting.
type (
	// Store is an open local store.
	Store = store.Store
	// StoreOptions says which local store to open.
	StoreOptions = store.Options
	// IngestOptions tunes the loading of a recording.
	IngestOptions = store.FileOptions
	// SyntheticOptions says how much of a synthetic ledger to write.
	SyntheticOptions = synthetic.Options
	// IngestResult counts what was stored.
	IngestResult = store.Result
	// LedgerOptions says which participant to read.
	LedgerOptions = participant.Options
	// OAuth2Options is a client of the client-credentials grant.
	OAuth2Options = participant.OAuth2
	// Package is a Daml package's name and version.
	Package = participant.Package
	// CopyOptions says which PQS to copy.
	CopyOptions = pqs.Options
	// ScanOptions says which Scan to read.
	ScanOptions = scan.Options
	// TLS names the PEM files of a client.
	TLS = outbound.TLS
)

// Serving, and who may read.
type (
	// ServeOptions configures a server.
	ServeOptions = serve.Options
	// Served is an index, a view or a rollup as readers see it.
	Served = catalog.Index
	// Request is a query.
	Request = query.Request
	// Export is every document that matches one.
	Export = query.Export
	// AuthOptions says which callers a server accepts.
	AuthOptions = access.Options
	// ParticipantOptions says where to look up a user's rights.
	ParticipantOptions = access.ParticipantOptions
	// Role gives tokens' users a view of its parties' rows.
	Role = access.Role
	// AuditEntry is a line of the audit log.
	AuditEntry = audit.Entry
	// PartyRole is a PostgreSQL role that reads as some parties.
	PartyRole = party.Role
	// PartyRoleOptions says what AddPartyRole sets up.
	PartyRoleOptions = party.Options
)

// The formats of an export.
const (
	CSV    = query.CSV
	NDJSON = query.NDJSON
)

// Events and their delivery.
type (
	// Event is one event of the feed.
	Event = feed.Event
	// EventSelection chooses events.
	EventSelection = feed.Selection
	// Subscription is a named choice of events.
	Subscription = feed.Subscription
	// SubscriptionStart says where a new webhook begins.
	SubscriptionStart = feed.Start
	// Webhook is where a subscription's events are sent.
	Webhook = feed.Webhook
	// Secret names the variable or the file that holds a secret.
	Secret = feed.Secret
	// WebhookStatus is how a webhook stands.
	WebhookStatus = webhook.Status
	// Delivery is one event on its way to one webhook.
	Delivery = webhook.Delivery
	// DeliverySelection picks deliveries.
	DeliverySelection = webhook.Selection
	// ReplayRange is the events to queue again.
	ReplayRange = webhook.Range
)

// Functions and errors, for which Go has no alias.
var (
	OpenStore          = store.Open
	IngestLedger       = participant.Ingest
	IngestPQS          = pqs.Ingest
	IngestSynthetic    = synthetic.Ingest
	NewDocumenter      = explore.NewDocumenter
	EventKinds         = feed.Kinds
	Everything         = query.Everything
	Watched            = pace.Watched
	Planned            = catalog.Planned
	CheckSubscriptions = feed.CheckAgainst
	ParseRequest       = query.Parse
	ParseFilter        = query.ParseFilter
	OpenAPI            = openapi.Document
	GraphQLSchema      = graphql.SDL
	ErrPublicAddress   = serve.ErrPublicAddress
)
