package sqldb_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/sqldb"
	"github.com/sovereignty-go/protocol/internal/sqldb/sqltest"
)

var mixed = sqldb.Component{Name: "mixed", Migrations: []string{`
	CREATE TABLE mixed (id {sequence}, words TEXT, data {blob}, yes BOOLEAN, part DOUBLE PRECISION);
	CREATE INDEX mixed_words ON mixed (words) WHERE id > 1;
	CREATE TABLE pairs (a {blob}, b BIGINT, PRIMARY KEY (a, b)) {clustered};`,
	"ALTER TABLE pairs ADD COLUMN c {blob};",
}}

func write(t *testing.T, db *sqldb.DB, query string, args ...any) error {
	return db.Write(t.Context(), func(tx *sqldb.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

func ask(t *testing.T, location, query string) (answer string) {
	db, err := sql.Open("pgx", location)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.QueryRow(query).Scan(&answer))
	return answer
}

func TestACopyHasEveryComponentAndValue(t *testing.T) {
	copied, fresh, file := sqltest.Postgres(t), sqltest.Postgres(t), sqltest.SQLite(t)
	writer := open(t, file, create, mixed)
	const insert = "INSERT INTO mixed VALUES ($1, $2, $3, $4, $5), (2, '', x'', false, 3), (3, NULL, NULL, NULL, NULL)"
	require.NoError(t, write(t, writer, insert, int64(1)<<62, "é\t", []byte{0, 255}, true, 0.1))

	source := open(t, file, create, first) // it does not know the other component
	tables, err := source.CopyTo(t.Context(), copied, "pairs")
	require.NoError(t, err)
	assert.Contains(t, tables, sqldb.Table{Name: "mixed", Rows: 3})
	assert.Equal(t, `(2,"","\\x",f,3) (3,,,,) (4611686018427387904,"é`+"\t"+`","\\x00ff",t,0.1)`, ask(t, copied, "SELECT string_agg(m::text, ' ' ORDER BY id) FROM mixed m"))

	open(t, fresh, create, mixed, first)
	const shape = `SELECT string_agg(line, E'\n' ORDER BY line) FROM (
		SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable) FROM information_schema.columns WHERE table_schema = current_schema()
		UNION SELECT replace(indexdef, schemaname, '') FROM pg_indexes WHERE schemaname = current_schema()
		UNION SELECT f::text FROM sovereignty_format f) AS lines (line)`
	assert.Equal(t, ask(t, fresh, shape), ask(t, copied, shape))

	assert.ErrorContains(t, write(t, writer, "INSERT INTO pairs VALUES (x'00', 1, NULL)"), "moved to PostgreSQL")
	_, err = source.CopyTo(t.Context(), sqltest.Postgres(t))
	assert.ErrorContains(t, err, "moved to PostgreSQL already")
}

func TestAFailedCopyChangesNothing(t *testing.T) {
	for statement, message := range map[string]string{
		"INSERT INTO mixed (words) VALUES (CAST(x'6100' AS TEXT))":            `the table "mixed"`,
		"CREATE VIEW seen AS SELECT 1":                                        `the view "seen"`,
		"CREATE TABLE rounded (x REAL); INSERT INTO rounded VALUES (1.0 / 3)": "read back differently",
	} {
		target, source := sqltest.Postgres(t), open(t, sqltest.SQLite(t), create, mixed)
		require.NoError(t, write(t, source, statement))
		_, err := source.CopyTo(t.Context(), target, "pairs")
		assert.ErrorContains(t, err, message)
		assert.Equal(t, "0", ask(t, target, "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()"))
		assert.NoError(t, write(t, source, "INSERT INTO pairs VALUES (x'00', 1, NULL)"))
	}
}
