package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"satchel/internal/testenv"
)

// Postgres returns the URL of a new, empty database, which is dropped when the
// test ends. The tests of one process share a server, which does not sync.
func Postgres(tb testing.TB) string {
	tb.Helper()
	needPostgres(tb)
	server, err := sharedPostgres()
	if err != nil {
		tb.Fatal(err)
	}
	name := server.create(tb)
	tb.Cleanup(func() {
		if err := server.exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			tb.Error(err)
		}
	})
	return server.url(name)
}

var sharedPostgres = sync.OnceValues(func() (*PostgresServer, error) {
	return startPostgres("fsync=off", "synchronous_commit=off", "full_page_writes=off", "autovacuum=off")
})

// A PostgresServer is one test's own server, which keeps what it has committed.
// Kill and Restart must not run at the same time as each other.
type PostgresServer struct {
	*daemon
	password string
	settings []string
}

// StartPostgres starts a server with fsync on, and ends it when the test ends.
func StartPostgres(tb testing.TB) *PostgresServer {
	tb.Helper()
	needPostgres(tb)
	server, err := startPostgres()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(server.close)
	return server
}

// Database returns the URL of a new, empty database. It stays the same after a restart.
func (s *PostgresServer) Database(tb testing.TB) string {
	tb.Helper()
	return s.url(s.create(tb))
}

// Kill ends every process of the server at once, with no checkpoint, so that
// the next start has to recover from the log.
func (s *PostgresServer) Kill() { s.kill() }

// Restart kills the server if it runs, starts it again, and returns once it answers.
func (s *PostgresServer) Restart() error {
	s.kill()
	return s.start(s)
}

// postgresFolder is that of Debian's newest version, or empty.
var postgresFolder = sync.OnceValue(func() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb")
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(slices.Max(found))
})

func needPostgres(tb testing.TB) {
	tb.Helper()
	testenv.Program(tb, "sh") // for the janitor
	if postgresFolder() == "" {
		testenv.Missing(tb, "PostgreSQL in /usr/lib/postgresql")
	}
}

func startPostgres(settings ...string) (*PostgresServer, error) {
	d, err := newDaemon("postgres", syscall.SIGQUIT)
	if err != nil {
		return nil, err
	}
	s := &PostgresServer{daemon: d, password: rand.Text(), settings: settings}
	if err = s.initialise(); err == nil {
		err = s.startAnywhere(s)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *PostgresServer) initialise() error {
	password := filepath.Join(s.dir, "password")
	if err := errors.Join(os.WriteFile(password, []byte(s.password), 0o600), handOver(password), handOver(s.dir)); err != nil {
		return err
	}
	initdb := s.program("initdb", "--no-sync", "--username=puppal", "--pwfile="+password, "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (s *PostgresServer) program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(postgresFolder(), name), args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PGDATA=" + filepath.Join(s.dir, "data"), "TZ=UTC"}
	return withoutRoot(cmd)
}

func (s *PostgresServer) command(address string) *exec.Cmd {
	host, port, _ := net.SplitHostPort(address)
	args := []string{"-h", host, "-p", port, "--unix_socket_directories=", "--max_connections=300", "--dynamic_shared_memory_type=mmap"}
	for _, setting := range s.settings {
		args = append(args, "--"+setting)
	}
	return s.program("postgres", args...)
}

func (s *PostgresServer) ping(ctx context.Context) error { return s.exec(ctx, "SELECT 1") }

func (s *PostgresServer) create(tb testing.TB) (name string) {
	tb.Helper()
	name = "test_" + strings.ToLower(rand.Text()[:12])
	if err := s.exec(tb.Context(), "CREATE DATABASE "+name); err != nil {
		tb.Fatal(err)
	}
	return name
}

func (s *PostgresServer) url(database string) string {
	return fmt.Sprintf("postgres://puppal:%s@%s/%s?sslmode=disable", s.password, s.address, database)
}

func (s *PostgresServer) exec(ctx context.Context, sql string) error {
	conn, err := pgconn.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, sql).Close()
}
