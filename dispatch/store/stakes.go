package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sovereignty-go/protocol/internal/sqldb"
)

// A Stake is something that a backup does not know of, or has otherwise.
type Stake struct {
	What   string `json:"what"`
	Change string `json:"change"`
	// Kept is true if [Restore] carries the present state over, which it can do
	// only while the database can be read.
	Kept bool `json:"kept"`
}

// A state is the little that must be read of a database to compare it with another.
type state struct {
	Backup
	logID, auditKey string
	receipts        int64
	claims          int64 // counted only in a live database
	facts           map[fact]string
	revoked         map[string]bool // the values that revoked keys and mandates had as facts
}

type fact struct{ kind, name string }

const factsQuery = `
	SELECT 'key', name, group_concat(hex(hash)) FROM dispatch_key WHERE revoked_at = 0 GROUP BY name
	UNION ALL SELECT 'mandate', id, id FROM dispatch_mandate WHERE id NOT IN (SELECT lower(hex(link)) FROM mandate_revocations)
	UNION ALL SELECT 'revoked', '', hex(hash) FROM dispatch_key WHERE revoked_at <> 0
	UNION ALL SELECT 'revoked', '', lower(hex(link)) FROM mandate_revocations
	UNION ALL SELECT 'card', name, document FROM dispatch_card
	UNION ALL SELECT 'setting', name, value FROM dispatch_setting WHERE name IN ('` + settingPolicy + `', '` + settingVerifiers + `') AND value <> ''
	UNION ALL SELECT 'rule', iif(deny, 'deny ', 'allow ') || caller || iif(tag = '', '', ' with ' || tag) || ' to ' || target, trusted_only || taints FROM dispatch_rule`

func readState(ctx context.Context, path, how string) (s state, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return s, err
	}
	db, err := sqldb.OpenFile(path, how)
	if err != nil {
		return s, err
	}
	defer db.Close()
	var at int64
	err = db.QueryRowContext(ctx, `SELECT (SELECT value FROM dispatch_setting WHERE name = $1), coalesce((SELECT value FROM dispatch_setting WHERE name = $2), ''),
		coalesce((SELECT max(id) FROM dispatch_event), 0), coalesce((SELECT at FROM dispatch_event ORDER BY id DESC LIMIT 1), 0),
		coalesce((SELECT max(seq) FROM mandate_receipts), 0), iif($3, (SELECT count(*) FROM dispatch_claim), 0)`, settingLog, settingAuditKey, how == asLive).
		Scan(&s.logID, &s.auditKey, &s.Head, &at, &s.receipts, &s.claims)
	if err != nil {
		return s, fmt.Errorf("%s is damaged, or is not a switchboard's database: %w", path, err)
	}
	s.Path, s.Bytes, s.Time = path, info.Size(), fromMillis(at)
	s.facts, s.revoked = make(map[fact]string), make(map[string]bool)
	rows, err := db.QueryContext(ctx, factsQuery)
	if err != nil {
		return s, err
	}
	defer rows.Close()
	for rows.Next() {
		var f fact
		var value string
		if err := rows.Scan(&f.kind, &f.name, &value); err != nil {
			return s, err
		}
		if f.kind == "revoked" {
			s.revoked[value] = true
		} else {
			s.facts[f] = value
		}
	}
	return s, rows.Err()
}

func sortedFacts(states ...state) []fact {
	all := make(map[fact]string)
	for _, s := range states {
		maps.Copy(all, s.facts)
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b fact) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name)) })
}

func (f fact) String() string { return f.kind + " " + f.name }

func (f fact) revocable() bool { return f.kind == "key" || f.kind == "mandate" }

// stakes lists what has happened to a live database since a backup. Their logs
// agree up to the row shared.
func stakes(backup, live state, shared int64) (list []Stake) {
	for _, f := range sortedFacts(backup, live) {
		then, was := backup.facts[f]
		now, is := live.facts[f]
		switch {
		case !was:
			list = append(list, Stake{f.String(), "added since", false})
		case is && then == now:
		case f.revocable():
			stake := Stake{f.String(), "revoked since", true}
			if !live.revoked[then] { // the database never had it, so cannot know what became of it
				stake = Stake{f.String(), "works again, even if it was revoked", false}
			}
			if list = append(list, stake); is {
				list = append(list, Stake{f.String(), "added again since", false})
			}
		case is:
			list = append(list, Stake{f.String(), "changed since", false})
		default:
			list = append(list, Stake{f.String(), "removed since", false})
		}
	}
	if n := live.receipts - backup.receipts; n > 0 {
		list = append(list, Stake{"budgets", fmt.Sprintf("%d receipts since", n), true})
	}
	n := live.Head - shared
	if n > 0 && live.claims > 0 {
		list = append(list, Stake{"idempotency keys", fmt.Sprintf("%d on record; any may have been used since", live.claims), true})
	}
	if shared < backup.Head {
		list = append(list, Stake{"audit log", fmt.Sprintf("%d rows since row %d, where it diverged: the backup has %d others", n, shared, backup.Head-shared), false})
	} else if n > 0 {
		list = append(list, Stake{"audit log", fmt.Sprintf("%d rows since", n), false})
	}
	return list
}

// blindStakes lists what may have happened to a database that is gone.
func blindStakes(backup state) (list []Stake) {
	for _, f := range sortedFacts(backup) {
		switch f.kind {
		case "key":
			list = append(list, Stake{What: f.String(), Change: "works again, even if it was revoked since"})
		case "mandate":
			list = append(list, Stake{What: f.String(), Change: "works again, even if it was revoked since, and gets back what it spent since"})
		}
	}
	return append(list,
		Stake{What: "idempotency keys", Change: "work and actions done or rejected since can run if they are sent again"},
		Stake{What: "rules and cards", Change: "any change since is undone"})
}

// Durability says what would be lost with the database.
type Durability struct {
	Database Backup   `json:"database"`
	Backups  []Backup `json:"backups"` // of this database, newest first
	// Ignored names the folder's other .sqlite files: unreadable, or another database's.
	Ignored []string `json:"ignored"`
	// AtStake is what the newest backup lacks.
	AtStake []Stake `json:"at_stake"`
	// RowsSince counts the audit rows that it lacks.
	RowsSince int64 `json:"rows_since"`
	// Diverged is true if it has rows that the database has not, as it does once an
	// older backup has been restored.
	Diverged bool `json:"diverged"`
}

// Durability compares a SQLite database with the backups in a folder. It reads
// little of each: [CheckBackup] reads all.
func (s *Store) Durability(ctx context.Context, folder string) (d Durability, err error) {
	if s.db.Path() == "" {
		return d, errPostgres
	}
	live, err := readState(ctx, s.db.Path(), asLive)
	if err != nil {
		return d, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, err
	}
	d.Database = live.Backup
	var states []state
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !strings.HasSuffix(path, backupSuffix) || sameFile(path, live.Path) {
			continue
		}
		if backup, err := readState(ctx, path, asBackup); err != nil || backup.logID != live.logID {
			d.Ignored = append(d.Ignored, path)
		} else {
			states = append(states, backup)
		}
	}
	slices.SortFunc(states, func(a, b state) int {
		return cmp.Or(time.Time.Compare(b.Time, a.Time), cmp.Compare(b.Head, a.Head), cmp.Compare(b.Path, a.Path))
	})
	for _, backup := range states {
		d.Backups = append(d.Backups, backup.Backup)
	}
	if len(states) == 0 {
		return d, nil
	}
	newest := states[0]
	shared, err := lastShared(ctx, newest.Backup, live.Backup)
	d.AtStake, d.RowsSince, d.Diverged = stakes(newest, live, shared), live.Head-shared, shared < newest.Head
	return d, err
}

func sameFile(a, b string) bool {
	one, err := os.Stat(a)
	other, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(one, other)
}
