package store

import "github.com/sovereignty-go/protocol/internal/sqldb"

// component is the stored format. A released migration never changes: add one,
// and write its fixture. Times are Unix milliseconds, and 0 is "never".
var component = sqldb.Component{Name: "dispatch", Migrations: []string{`
CREATE TABLE dispatch_setting (
	name  TEXT PRIMARY KEY,
	value TEXT NOT NULL
) {clustered};

CREATE TABLE dispatch_card (
	name       TEXT PRIMARY KEY,
	document   TEXT NOT NULL,
	updated_at BIGINT NOT NULL
);

CREATE TABLE dispatch_rule (
	caller       TEXT NOT NULL,
	tag          TEXT NOT NULL,
	target       TEXT NOT NULL,
	deny         BOOLEAN NOT NULL,
	trusted_only BOOLEAN NOT NULL,
	taints       BOOLEAN NOT NULL,
	note         TEXT NOT NULL,
	PRIMARY KEY (caller, tag, target, deny)
) {clustered};

CREATE TABLE dispatch_key (
	hash       {blob} PRIMARY KEY,
	name       TEXT NOT NULL,
	created_at BIGINT NOT NULL,
	revoked_at BIGINT NOT NULL
) {clustered};

CREATE TABLE dispatch_claim (
	id          {blob} PRIMARY KEY,
	payload     {blob} NOT NULL,
	decision_id TEXT NOT NULL,
	trace_id    TEXT NOT NULL,
	caller      TEXT NOT NULL,
	target      TEXT NOT NULL,
	lease_until BIGINT NOT NULL,
	reason      TEXT NOT NULL,
	expires_at  BIGINT NOT NULL,
	output      {blob},
	call_id     {blob}
);
CREATE INDEX dispatch_claim_expiry ON dispatch_claim (expires_at);

CREATE TABLE dispatch_trace (
	id         TEXT PRIMARY KEY,
	handoffs   BIGINT NOT NULL,
	expires_at BIGINT NOT NULL
) {clustered};
CREATE INDEX dispatch_trace_expiry ON dispatch_trace (expires_at);

CREATE TABLE dispatch_bucket (
	caller TEXT PRIMARY KEY,
	tokens DOUBLE PRECISION NOT NULL,
	at     BIGINT NOT NULL
) {clustered};

CREATE TABLE dispatch_event (
	id          {sequence},
	at          BIGINT NOT NULL,
	kind        TEXT NOT NULL,
	decision_id TEXT NOT NULL,
	trace_id    TEXT NOT NULL,
	depth       BIGINT NOT NULL,
	caller      TEXT NOT NULL,
	target      TEXT NOT NULL,
	outcome     TEXT NOT NULL,
	reason      TEXT NOT NULL,
	latency_us  BIGINT NOT NULL,
	detail      TEXT NOT NULL,
	hash        {blob} NOT NULL,
	seal        {blob} NOT NULL
);

CREATE TABLE dispatch_checkpoint (
	event_id {sequence},
	token    TEXT NOT NULL
);

CREATE TABLE dispatch_mandate (
	id           TEXT PRIMARY KEY,
	chain        TEXT NOT NULL,
	root         {blob} NOT NULL,
	installed_at BIGINT NOT NULL
);

CREATE TABLE dispatch_parked (
	id         {blob} PRIMARY KEY,
	call_id    TEXT NOT NULL,
	caller     TEXT NOT NULL,
	target     TEXT NOT NULL,
	rejected   BOOLEAN NOT NULL,
	expires_at BIGINT NOT NULL,
	content    {blob}
);
CREATE INDEX dispatch_parked_expiry ON dispatch_parked (expires_at);
`}}

// The names in dispatch_setting.
const (
	settingLog      = "log_id"    // random; binds checkpoints to this log
	settingKeys     = "key_check" // tells the right keys from others
	settingRevision = "revision"  // random; replaced by each change to cards, rules or keys

	settingAudience  = "audience" // the gate's name
	settingPolicy    = "packet_policy"
	settingVerifiers = "verifier_keys"
)

func setting(tx *sqldb.Tx, name string) (value string, err error) {
	_, err = tx.Row("SELECT value FROM dispatch_setting WHERE name = $1", sqldb.Args{name}, &value)
	return value, err
}

func putSetting(tx *sqldb.Tx, name, value string) error {
	_, err := tx.Exec("INSERT INTO dispatch_setting VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2", name, value)
	return err
}
