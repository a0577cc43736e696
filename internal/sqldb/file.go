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
	db, err := openPool(absolute, parameters)
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

func openPool(absolute, parameters string) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: parameters}
	return sql.Open("sqlite", address.String())
}
