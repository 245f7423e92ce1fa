package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sluice/db"
	"sluice/internal/getopt"
)

// storage is where a controller's state is: a folder, and a database that may be in it.
type storage struct {
	state   stateDir
	dsn     string
	dsnFile string
}

// parse is call.parse with the options that say where the state is.
func (s *storage) parse(c *call, options []getopt.Option, operands ...string) ([]string, error) {
	var state string
	given, err := c.parse(append([]getopt.Option{
		{Long: "state", Value: "DIR", Set: getopt.Text(&state), Help: "Keep the keys, the socket and the embedded database here (default ~/.local/state/sluice)."},
		{Long: "db", Value: "DSN", Set: getopt.Text(&s.dsn), Help: "Use mysql://user:password@host:port/database in place of the embedded SQLite."},
		{Long: "db-file", Value: "FILE", Set: getopt.Text(&s.dsnFile), Help: "Read the DSN from a file that others cannot read."},
	}, options...), operands...)
	if err != nil {
		return nil, err
	}
	if state == "" {
		if state, err = defaultStateDir(); err != nil {
			return nil, fmt.Errorf("%w; name a folder with --state", err)
		}
	}
	if state, err = filepath.Abs(state); err != nil {
		return nil, err
	}
	s.state = stateDir(state)
	s.dsn, err = chooseDSN("--db", s.dsn, s.dsnFile)
	return given, err
}

// chooseDSN returns the address that an option gives, or that is in the file which its -file form names.
func chooseDSN(option, dsn, file string) (string, error) {
	if file == "" {
		return dsn, nil
	} else if dsn != "" {
		return "", fmt.Errorf("give %s or %[1]s-file, not both", option)
	}
	if info, err := os.Stat(file); err == nil && info.Mode()&0o007 != 0 {
		return "", fmt.Errorf("%s holds a password, but its mode %04o lets anyone use it; chmod 600 it", file, info.Mode().Perm())
	}
	text, err := os.ReadFile(file)
	if dsn = strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")); err == nil && dsn == "" {
		return "", fmt.Errorf("%s is empty; it should hold mysql://user:password@host:port/database", file)
	}
	return dsn, err
}

// connect opens the database as it is.
func (s *storage) connect() (*db.Store, error) {
	if s.dsn != "" {
		return db.OpenMySQL(s.dsn)
	}
	if err := os.MkdirAll(filepath.Dir(s.state.database()), 0o700); err != nil {
		return nil, err
	}
	return db.OpenSQLite(s.state.database())
}

// open connects and migrates, and returns the schema's version too.
func (s *storage) open(ctx context.Context) (*db.Store, int64, error) {
	store, err := s.connect()
	if err != nil {
		return nil, 0, err
	}
	version, err := store.Migrate(ctx)
	if err != nil {
		return nil, 0, errors.Join(err, store.Close())
	}
	return store, version, nil
}
