package sqldb

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
)

// OpenFile opens a SQLite file as it is, with no migration, with these URI parameters.
func OpenFile(path, parameters string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: parameters}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}
