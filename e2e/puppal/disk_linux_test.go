package puppal

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
)

// smallDisk mounts a tmpfs on a folder, in a namespace. It returns the command that
// runs a program there, and the path by which this process reaches the disk.
func smallDisk(t *testing.T, folder string) (through []string, path string) {
	keeper := exec.CommandContext(t.Context(), testenv.Program(t, "unshare"), "--map-root-user", "--mount",
		"sh", "-c", `mount -t tmpfs -o size=12m small "$0" && echo mounted && read -r _`, folder)
	must(keeper.StdinPipe())(t)
	said := bufio.NewScanner(must(keeper.StdoutPipe())(t))
	check(t, keeper.Start())
	t.Cleanup(func() { _ = keeper.Wait() })
	if !said.Scan() {
		t.Skip("this system lets no test mount a tmpfs")
	}
	pid := fmt.Sprint(keeper.Process.Pid)
	return []string{testenv.Program(t, "nsenter"), "--target", pid, "--user", "--mount", "--preserve-credentials"}, "/proc/" + pid + "/root" + folder
}

func TestAFullDiskRefusesClearlyAndDamagesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var disk string
	s.Through, disk = smallDisk(t, s.Data)
	node, filler := puppaltest.Start(t, s.Options), filepath.Join(disk, "filler")
	fill := func() {
		if err := os.WriteFile(filler, make([]byte, 12<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
	}
	if a := ask(http.MethodPost, node.URL+"/webhooks/puppal-init", strings.NewReader(`{"dog_id": "momo", "name": "Momo", "timezone": "`+evening+`"}`),
		"X-Webhook-Secret", webhookSecret); a.status/100 != 2 {
		t.Fatalf("%+v", a)
	}
	s.model.Hang() // so that an analysis, too, meets the full disk
	before := newUpload(0, "").mustSend(t, node.URL)
	eventually(t, "the model is asked", func() bool { return s.model.Count("photo") == 1 })
	fill()
	s.model.Recover()

	photo, note := newUpload(1, ""), newUpload(2, "ate well")
	note.photo = nil
	for _, u := range []*upload{photo, note} {
		if a := u.send(node.URL); a.status != http.StatusInsufficientStorage || !strings.Contains(a.body, "disk is full, so this was not saved") {
			t.Errorf("%s got %d %s", u.key, a.status, a.body)
		}
	}
	eventually(t, "the analysis fails", func() bool { return strings.Contains(node.Log(), "disk is full") })
	node.Restart()
	if a := get(node.URL + "/readyz"); a.status != http.StatusOK {
		t.Errorf("on a full disk there is nothing to read: %+v", a)
	}

	check(t, os.Remove(filler))
	photo.mustSend(t, node.URL)
	eventually(t, "both photos are analysed", func() bool {
		return strings.Contains(metrics(node), `puppal_tasks_total{outcome="done",task="observe"} 2`)
	})
	check(t, node.Stop())
	fill()
	if _, err := puppaltest.Try(t, s.Options); err == nil || !strings.Contains(err.Error(), "free some space") {
		t.Errorf("starting with no room for the database's log: %v", err)
	}

	check(t, os.Remove(filler))
	copied := server.Storage{Data: t.TempDir()}
	check(t, os.CopyFS(copied.Data, os.DirFS(disk)))
	records := puppaltest.Open(t, copied)
	wantKept(t, records, before, photo)
	var verdict string
	check(t, records.Store.Writer.QueryRowContext(t.Context(), "PRAGMA integrity_check").Scan(&verdict))
	stored := must(records.Home(puppal.HomeID).CheckIns(t.Context(), store.CheckInQuery{PetID: pet}))(t)
	files := 0
	for _, err := range records.Photos.Keys(t.Context(), "") {
		check(t, err)
		files++
	}
	if verdict != "ok" || len(stored) != 2 || files != 4 {
		t.Errorf("the database is %q with %d check-ins, and there are %d files; want two with their prints", verdict, len(stored), files)
	}
}
