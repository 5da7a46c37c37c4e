package store

import (
	"context"
	"database/sql/driver"

	"modernc.org/sqlite"
)

// maxPrepared is how many statements a connection keeps.
const maxPrepared = 128

// A sqliteAddress makes connections that keep their statements. The driver parses each
// afresh, which is a fifth of a busy node's work, done while every other writer waits.
// A [database/sql.Stmt] would not do: the queue uses none, and making one takes a connection.
type sqliteAddress string

func (sqliteAddress) Driver() driver.Driver { return &sqlite.Driver{} }

func (a sqliteAddress) Connect(context.Context) (driver.Conn, error) {
	conn, err := a.Driver().Open(string(a))
	if err != nil {
		return nil, err
	}
	return &preparingConn{conn.(sqliteConn), map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A preparingConn keeps only statements that have arguments. The others seldom
// recur, and a pragma may act as it is parsed.
type preparingConn struct {
	sqliteConn
	idle map[string]statement
}

// take returns a statement that nothing else has until it is put back.
func (c *preparingConn) take(query string) (statement, error) {
	if s, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return s, nil
	}
	s, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	return s.(statement), nil
}

func (c *preparingConn) putBack(query string, s statement) {
	if c.idle[query] != nil || len(c.idle) == maxPrepared {
		c.forget()
	}
	c.idle[query] = s
}

func (c *preparingConn) forget() {
	for _, s := range c.idle {
		s.Close()
	}
	clear(c.idle)
}

func (c *preparingConn) Close() error {
	c.forget()
	return c.sqliteConn.Close()
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 {
		return c.sqliteConn.ExecContext(ctx, query, args)
	}
	s, err := c.take(query)
	if err != nil {
		return nil, err
	}
	defer c.putBack(query, s)
	return s.ExecContext(ctx, args)
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if len(args) == 0 {
		return c.sqliteConn.QueryContext(ctx, query, args)
	}
	s, err := c.take(query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(ctx, args)
	if err != nil {
		s.Close()
		return nil, err
	}
	return borrowedRows{rows, func() { c.putBack(query, s) }}, nil
}

type borrowedRows struct {
	driver.Rows
	done func()
}

func (r borrowedRows) Close() error {
	defer r.done()
	return r.Rows.Close()
}
