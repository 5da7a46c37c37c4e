package servers

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"satchel/internal/testenv"
)

// query returns the first value of the last statement's result, if it has one.
func query(t *testing.T, url, sql string) (string, error) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		return "", err
	}
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func TestOwnServerRecoversFromAKill(t *testing.T) {
	t.Parallel()
	server := StartPostgres(t)
	url, other := server.Database(t), server.Database(t)
	if fsync, err := query(t, url, "CREATE TABLE pets AS SELECT '豆豆' AS name; SHOW fsync"); err != nil || fsync != "on" {
		t.Fatalf("fsync is %q: %v", fsync, err)
	}
	server.Kill()
	if _, err := query(t, url, "SELECT 1"); err == nil {
		t.Error("the killed server answers")
	}
	if err := server.Restart(); err != nil {
		t.Fatal(err)
	}
	if name, err := query(t, url, "SELECT name FROM pets"); err != nil || name != "豆豆" {
		t.Errorf("after the restart the pet is %q: %v", name, err)
	}
	if log := testenv.Read(t, server.dir+"/log"); !strings.Contains(string(log), "automatic recovery") {
		t.Errorf("the server had shut down cleanly:\n%s", log)
	}
	if _, err := query(t, other, "SELECT name FROM pets"); err == nil {
		t.Error("two databases share a table")
	}
}

func TestServersEndWithTheirProcess(t *testing.T) {
	if os.Getenv("SERVERS_CHILD") != "" {
		if _, err := query(t, Postgres(t), "CREATE TABLE pets ()"); err != nil {
			t.Fatal(err)
		}
		S3(t)
		postgres, _ := sharedPostgres()
		fmt.Println(postgres.address, s3.server.address)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	needPostgres(t)
	testenv.Installed(t, "s3/bin/minio")
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // PostgreSQL's user cannot enter the folder above a t.TempDir
	if err != nil || os.Chmod(dir, 0o755) != nil {
		t.Fatal("cannot make a folder: ", err)
	}
	defer os.RemoveAll(dir)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	child.Env = append(os.Environ(), "SERVERS_CHILD=1", "TMPDIR="+dir)
	_, _ = child.StdinPipe()
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	reader := bufio.NewReader(out)
	line, _ := reader.ReadString('\n')
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || strings.Count(line, "127.0.0.1:") != 2 {
		rest, _ := io.ReadAll(reader)
		t.Fatalf("the child has %d folders, and says %s%s", len(entries), line, rest)
	}
	_ = child.Process.Kill()
	_ = child.Wait()
	testenv.Eventually(t, "the files are gone", func() bool {
		entries, err := os.ReadDir(dir)
		return err == nil && len(entries) == 0
	})
	for address := range strings.FieldsSeq(line) {
		testenv.Eventually(t, address+" is free", func() bool {
			listener, err := net.Listen("tcp", address)
			return err == nil && listener.Close() == nil
		})
	}
}
