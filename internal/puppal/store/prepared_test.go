package store

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
)

func TestAKeptStatementServesOverlappingQueriesAndOutlivesAFailure(t *testing.T) {
	db := sql.OpenDB(sqliteAddress(filepath.Join(t.TempDir(), "test.db")))
	defer db.Close()
	ctx := t.Context()
	conn, err := db.Conn(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `CREATE TABLE numbers (n BIGINT PRIMARY KEY)`); err != nil {
		t.Fatal(err)
	}
	for i, n := range []int{1, 2, 2, 3} {
		if _, err := conn.ExecContext(ctx, `INSERT INTO numbers VALUES ($1)`, n); (err != nil) != (i == 2) {
			t.Fatalf("inserting %d: %v", n, err)
		}
	}
	var pairs []string
	var outer, inner, sum int
	const above = `SELECT n FROM numbers WHERE n > $1 ORDER BY n`
	err = scan(ctx, conn, above, []any{0}, []any{&outer}, func() error {
		for i := range maxPrepared { // which pushes out every idle statement
			if err := conn.QueryRowContext(ctx, fmt.Sprint(`SELECT $1 + `, i), 1).Scan(&sum); err != nil || sum != i+1 {
				return fmt.Errorf("1 + %d is %d: %w", i, sum, err)
			}
		}
		return scan(ctx, conn, above, []any{outer}, []any{&inner}, func() error {
			pairs = append(pairs, fmt.Sprint(outer, "<", inner))
			return nil
		})
	})
	if got := fmt.Sprint(pairs); err != nil || got != "[1<2 1<3 2<3]" {
		t.Errorf("got %s, %v", got, err)
	}
}
