package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"math/bits"
	"strings"
	"sync"
)

// writer is the one connection that changes the database. It keeps its statements prepared,
// because building and parsing them would cost more than the rows do.
//
// Its statements take no context: a commit is never abandoned half way, and a server
// that stops answering runs into the connection's timeouts.
type writer struct {
	pool  *sql.DB
	begin string

	mutex    sync.Mutex
	conn     *sql.Conn
	prepared map[statementKey]*sql.Stmt
}

type statementKey struct {
	head string
	rows int
}

// bulk is a statement that takes any number of rows.
type bulk struct {
	head, row, tail string
	columns         int
}

// A statement is prepared for each number of rows up to exactRows, so that a usual batch takes one round trip
// for each table, and then for the powers of two.
const exactRows, maxBulkRows = 32, 256

func replaceInto(table string, columns ...string) bulk {
	return bulk{
		head:    "REPLACE INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES ",
		row:     "(?" + strings.Repeat(",?", len(columns)-1) + ")",
		columns: len(columns),
	}
}

func deleteFrom(table, key string) bulk {
	return bulk{head: "DELETE FROM " + table + " WHERE " + key + " IN (", row: "?", tail: ")", columns: 1}
}

// transact runs work in a transaction. Any failure drops the connection, which rolls back
// whatever did not commit, and lets the next attempt choose another server.
func (w *writer) transact(work func() error) (err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.conn == nil {
		if w.conn, err = w.pool.Conn(context.Background()); err != nil {
			return err
		}
		w.prepared = map[statementKey]*sql.Stmt{}
	}
	defer func() {
		if err != nil {
			w.disconnect()
		}
	}()
	if w.begin != "" {
		if _, err := w.exec(w.begin); err != nil {
			return err
		}
	}
	if err := work(); err != nil {
		return err
	}
	_, err = w.exec("COMMIT")
	return err
}

func (w *writer) disconnect() {
	for _, statement := range w.prepared {
		_ = statement.Close() // closing the connection frees it in any case
	}
	// ErrBadConn is how database/sql is told to close a connection rather than pool it.
	_ = w.conn.Raw(func(any) error { return driver.ErrBadConn })
	w.conn, w.prepared = nil, nil
}

func (w *writer) close() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.conn != nil {
		w.disconnect()
	}
	return w.pool.Close()
}

// exec runs one statement and returns how many rows it matched.
func (w *writer) exec(text string, values ...any) (int64, error) {
	return w.execPrepared(bulk{head: text}, 1, values)
}

// execBulk runs a statement for all the rows, whose values come one after another.
func (w *writer) execBulk(b bulk, values []any) error {
	for len(values) > 0 {
		rows := len(values) / b.columns
		if rows > exactRows {
			rows = min(1<<(bits.Len(uint(rows))-1), maxBulkRows)
		}
		if _, err := w.execPrepared(b, rows, values[:rows*b.columns]); err != nil {
			return err
		}
		values = values[rows*b.columns:]
	}
	return nil
}

func (w *writer) execPrepared(b bulk, rows int, values []any) (int64, error) {
	key := statementKey{b.head, rows}
	if w.prepared[key] == nil {
		statement, err := w.conn.PrepareContext(context.Background(), b.head+b.row+strings.Repeat(","+b.row, rows-1)+b.tail)
		if err != nil {
			return 0, err
		}
		w.prepared[key] = statement
	}
	result, err := w.prepared[key].Exec(values...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
