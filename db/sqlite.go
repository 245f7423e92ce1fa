package db

import (
	"database/sql"
	"net/url"
	"path/filepath"

	"github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
)

var sqliteDialect = &dialect{
	folder:       "sqlite",
	goose:        goose.DialectSQLite3,
	begin:        "BEGIN IMMEDIATE",
	nowMillis:    "0",
	orAddSeconds: " ON CONFLICT DO UPDATE SET seconds = seconds + excluded.seconds",
}

// OpenSQLite opens a database file, and creates it if need be.
// The caller makes sure that only one controller uses the file.
func OpenSQLite(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{"_pragma": {
		"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)",
		"wal_autocheckpoint(4096)", "journal_size_limit(67108864)", "cache_size(-16384)",
	}}.Encode()}
	pool, err := sql.Open(sqlite.DriverName, address.String())
	if err != nil {
		return nil, err
	}
	writes, err := sql.Open(sqlite.DriverName, address.String())
	if err != nil {
		return nil, err
	}
	store, err := newStore(sqliteDialect, sqlite.New(sqlite.Config{Conn: pool}), pool, writes)
	if err == nil {
		store.file = path
	}
	return store, err
}
