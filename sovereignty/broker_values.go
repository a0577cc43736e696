package sovereignty

// ExposureOrigin says where a packet's content was prepared.
type ExposureOrigin string

// The values of [ExposureOrigin].
const (
	PreparedPrecloud  ExposureOrigin = "precloud_compacted"
	PreparedPostcloud ExposureOrigin = "postcloud_hint"
	PreparedLocalOnly ExposureOrigin = "local_only"
	PreparedUnknown   ExposureOrigin = "unknown"
)

// ExposureState says where a packet's content may go.
type ExposureState string

// The values of [ExposureState].
const (
	StateLocalOnlyRaw    ExposureState = "local_only_raw"
	StateCompactCloud    ExposureState = "compact_cloud"
	StateRawCloudAllowed ExposureState = "raw_cloud_allowed"
	StateForbiddenCloud  ExposureState = "forbidden_cloud"
	StateUnknown         ExposureState = "unknown"
)

// BudgetMode says whether the caller waits, queues, or only observes.
type BudgetMode string

// The values of [BudgetMode].
const (
	ModeSync       BudgetMode = "sync"
	ModeAsync      BudgetMode = "async"
	ModeShadowOnly BudgetMode = "shadow_only"
)

// ExecutionMode says how the chosen backend would be run.
type ExecutionMode string

// The values of [ExecutionMode].
const (
	ExecuteSync       ExecutionMode = "sync"
	ExecuteAsyncQueue ExecutionMode = "async_queue"
	ExecuteShadowOnly ExecutionMode = "shadow_only"
	ExecuteNone       ExecutionMode = "none"
)

// Transport says how a backend is reached.
type Transport string

// The values of [Transport].
const (
	TransportDirectProvider Transport = "direct_provider"
	TransportOpenRouter     Transport = "openrouter"
	TransportOllama         Transport = "ollama"
	TransportLlamaCpp       Transport = "llama_cpp"
	TransportLocal          Transport = "local"
	TransportOther          Transport = "other"
)

// PrivacyClass says what data a backend may be given.
type PrivacyClass string

// The values of [PrivacyClass].
const (
	PrivacyLocalRaw        PrivacyClass = "local_raw"
	PrivacyCompactCloud    PrivacyClass = "redacted_or_compact_cloud"
	PrivacyRawCloudAllowed PrivacyClass = "raw_cloud_allowed"
	PrivacyMetadataOnly    PrivacyClass = "metadata_only"
	PrivacyUnknown         PrivacyClass = "unknown"
)

// AuthorityClass says what a backend can do besides answer.
type AuthorityClass string

// The values of [AuthorityClass].
const (
	AuthorityProposalOnly  AuthorityClass = "proposal_only"
	AuthorityReadOnly      AuthorityClass = "read_only"
	AuthorityNoSideEffects AuthorityClass = "no_side_effects"
	AuthorityUnknown       AuthorityClass = "unknown"
)

// BrokerStage is a step that a candidate went through.
type BrokerStage string

// The values of [BrokerStage].
const (
	ValidatorGate    BrokerStage = "validator_gate"
	PrivacyGate      BrokerStage = "privacy_gate"
	AuthorityGate    BrokerStage = "authority_gate"
	HealthGate       BrokerStage = "health_gate"
	P95Gate          BrokerStage = "p95_gate"
	AsyncQueueScored BrokerStage = "async_queue_scored"
	PriceScored      BrokerStage = "price_scored"
)
