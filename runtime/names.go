package runtime

import (
	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/catalog/operate"
	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
	"github.com/cindex-project/cindex/runtime/internal/ingest/participant"
	"github.com/cindex-project/cindex/runtime/internal/ingest/scan"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/runtime/internal/ingest/synthetic"
	"github.com/cindex-project/cindex/runtime/internal/inspect/doctor"
	"github.com/cindex-project/cindex/runtime/internal/inspect/explore"
	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/inspect/verify"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/party"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/refresh"
	"github.com/cindex-project/cindex/runtime/internal/serve"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

// Operating the indexes.
type (
	RefreshOptions = refresh.Options
	Resolution     = operate.Resolution
	DropOptions    = operate.DropOptions
	ExpireOptions  = operate.ExpireOptions
	Expired        = operate.Expired
	Parameter      = operate.Parameter
)

// The resolutions, and the states of a parameter that a command acts on.
const (
	AcceptGap        = operate.AcceptGap
	CarryRows        = operate.CarryRows
	DiscardRows      = operate.DiscardRows
	ParameterDiffers = operate.ParameterDiffers
	ParameterPending = operate.ParameterPending
	ParameterUnused  = operate.ParameterUnused
)

// Inspecting.
type (
	Status         = status.Report
	IndexStatus    = status.Index
	Diagnosis      = doctor.Report
	Verification   = verify.Report
	Type           = explore.Type
	Range          = explore.Range
	RecordQuery    = explore.Query
	RecordError    = explore.RecordError
	RunOptions     = explore.RunOptions
	PreviewOptions = explore.PreviewOptions
)

// Ingesting.
type (
	Store            = store.Store
	StoreOptions     = store.Options
	IngestOptions    = store.FileOptions
	SyntheticOptions = synthetic.Options
	IngestResult     = store.Result
	LedgerOptions    = participant.Options
	OAuth2Options    = participant.OAuth2
	Package          = participant.Package
	ScanOptions      = scan.Options
	TLS              = outbound.TLS
)

// Serving, and who may read.
type (
	ServeOptions       = serve.Options
	AuthOptions        = access.Options
	ParticipantOptions = access.ParticipantOptions
	Role               = access.Role
	AuditEntry         = audit.Entry
	PartyRole          = party.Role
	PartyRoleOptions   = party.Options
)

// Events and their delivery.
type (
	Event             = feed.Event
	EventSelection    = feed.Selection
	Subscription      = feed.Subscription
	SubscriptionStart = feed.Start
	Webhook           = feed.Webhook
	Secret            = feed.Secret
	WebhookStatus     = webhook.Status
	Delivery          = webhook.Delivery
	DeliverySelection = webhook.Selection
	ReplayRange       = webhook.Range
)

// Functions and errors, for which Go has no alias.
var (
	OpenStore        = store.Open
	IngestLedger     = participant.Ingest
	IngestSynthetic  = synthetic.Ingest
	NewDocumenter    = explore.NewDocumenter
	EventKinds       = feed.Kinds
	Everything       = query.Everything
	ErrPublicAddress = serve.ErrPublicAddress
)
