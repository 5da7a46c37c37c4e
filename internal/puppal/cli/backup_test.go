package cli_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/archive"
	"satchel/internal/puppal/backup"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/testenv"
	"satchel/internal/testenv/servers"
)

func TestMain(m *testing.M) { phototest.Main(m) }

// A shell runs the built program in a folder, on an installation.
type shell struct {
	t        *testing.T
	dir, tmp string
	server.Storage
	env, through []string
	input        string
}

func newShell(t *testing.T) *shell {
	return &shell{t: t, dir: t.TempDir(), tmp: t.TempDir(), Storage: server.Storage{Data: filepath.Join(t.TempDir(), "data")}}
}

// sampled returns a shell whose installation is the sample.
func sampled(t *testing.T) (*shell, *bt.Sample) {
	sh := newShell(t)
	bt.Check(t, os.Mkdir(sh.Data, 0o700))
	return sh, bt.Fill(t, sh.world())
}

func (sh *shell) world() *skillstest.World {
	return skillstest.On(sh.t, sh.DatabaseLocation(), sh.PhotosLocation())
}

func (sh *shell) path(name string) string { return filepath.Join(sh.dir, name) }

// run checks a command's exit status, and that it says some things and leaves no temporary file.
func (sh *shell) run(status int, command string, says ...string) {
	sh.t.Helper()
	args := slices.Concat(sh.through, []string{testenv.Puppal(sh.t)}, strings.Fields(command))
	cmd := exec.CommandContext(sh.t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Stdin = sh.dir, strings.NewReader(sh.input)
	cmd.Env = append(slices.Clone(sh.env), "PATH="+os.Getenv("PATH"), "HOME="+sh.tmp, "TMPDIR="+sh.tmp, "TMP="+sh.tmp,
		"PUPPAL_DATA="+sh.Data, "PUPPAL_DATABASE="+sh.Database, "PUPPAL_PHOTOS="+sh.Photos)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		sh.t.Fatalf("puppal %s: status %d, want %d:\n%s", command, cmd.ProcessState.ExitCode(), status, out)
	}
	for _, text := range says {
		if !bytes.Contains(out, []byte(text)) {
			sh.t.Errorf("puppal %s does not say %q:\n%s", command, text, out)
		}
	}
	testenv.WantFiles(sh.t, sh.tmp)
}

func TestBackUpCheckAndRepair(t *testing.T) {
	t.Parallel()
	sh, s := sampled(t)
	bt.Check(t, os.WriteFile(sh.path("b.zip"), []byte("mine"), 0o644))
	sh.run(1, "backup b.zip", "already exists", "--overwrite")
	sh.run(1, "backup nowhere/b.zip", "folder")
	sh.run(1, "backup --overwrite "+sh.DatabaseLocation(), "the database itself")
	sh.run(1, "restore b.zip", "not a PupPal backup")
	sh.run(0, "backup --overwrite b.zip", "3 pets, 9 check-ins and 7 photos of 2 households", "Keep it private")
	if mode := skillstest.Must(os.Stat(sh.path("b.zip")))(t).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the backup's mode is %v", mode)
	}
	testenv.WantFiles(t, sh.dir, "b.zip")
	sh.run(0, "check", "all is sound")

	bt.Check(t, s.Photos.Delete(t.Context(), puppal.FullSize.Key(puppal.HomeID, s.Walk.ID)))
	const fault = "Momo, 2026-03-02: the photo is missing"
	sh.run(1, "check", fault, "--repair")
	sh.run(0, "backup lacking.zip", fault)
	sh.run(0, "restore --verify lacking.zip", "is sound", fault)
	sh.run(1, "check --repair lacking.zip", fault)
	sh.run(0, "backup --overwrite b.zip", "keeps its earlier copy")
	sh.run(0, "check --repair b.zip", "repaired", "all is sound")
	sh.run(1, "backup --photos empty photoless.zip", "not one of the photos")

	sh.run(1, "backup --photos empty --overwrite b.zip", "not one of the photos")

	old := puppal.UploadSize.Key(puppal.HomeID, secret.ID())
	bt.Check(t, errors.Join(s.Photos.Put(t.Context(), old, nil), os.Chtimes(filepath.Join(sh.PhotosLocation(), old), bt.Start, bt.Start)))
	sh.run(0, "check --remove-orphans", "orphan: "+old, "Removed 0 orphans.", "Kept 1")
}

func TestRestoreOverDamage(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	file := bt.Fixture(t, "../backup/testdata/backup-%d.zip", backup.Format.Version)
	rotten := bytes.Replace(file, []byte("\xff\xd8\xff"), []byte("rot"), 1)
	bt.Check(t, errors.Join(os.WriteFile(sh.path("b.zip"), file, 0o600), os.WriteFile(sh.path("rotten.zip"), rotten, 0o600)))
	sh.run(0, "restore --verify b.zip", "is sound")
	sh.run(1, "restore --verify rotten.zip", "is damaged")
	sh.run(1, "restore rotten.zip", "nothing was changed", "--skip-damaged")
	if testenv.Exists(sh.Data) {
		t.Error("the destination was touched")
	}
	sh.run(0, "restore --skip-damaged rotten.zip", "no sound copy of 1 file")
	sh.run(1, "restore b.zip", "already has data", "--replace")

	database := testenv.Read(t, sh.DatabaseLocation())
	for _, damaged := range [][]byte{bytes.Replace(database, []byte("ingrid77"), []byte("ingrid78"), 1), []byte(strings.Repeat("rot", 5000))} {
		bt.Check(t, os.WriteFile(sh.DatabaseLocation(), damaged, 0o600))
		sh.run(1, "check", "the database is damaged", "restore --replace")
		sh.run(1, "restore b.zip", "damaged", "--replace")
		sh.run(0, "restore --replace b.zip", "The damaged database is now", "Restored and checked 3 pets")
		sh.run(0, "check", "all is sound")
	}
	if aside, _ := filepath.Glob(sh.DatabaseLocation() + ".damaged-*[0-9]"); len(aside) != 2 {
		t.Errorf("the damaged databases are %q", aside)
	}
}

func TestMoveARunningInstallationToPostgresAndS3(t *testing.T) {
	t.Parallel()
	sh, s := sampled(t)
	sh.run(0, "backup unfinished.zip")
	want := bt.Dump(t, s.Service)
	sh.Storage = server.Storage{Data: sh.tmp, Database: servers.Postgres(t), Photos: servers.S3(t)}
	sh.env = servers.S3Env(t)
	sh.run(0, "restore unfinished.zip", "Restored and checked 3 pets")
	moved := sh.world()
	bt.WantDump(t, moved.Service, want)

	node := puppaltest.Start(t, puppaltest.Options{Storage: sh.Storage, Env: sh.env})
	testenv.Eventually(t, "the unfinished work", func() bool {
		served := skillstest.Must(moved.Store.Served(t.Context()))(t)
		return served && s.Heard(bt.UndeliveredNote) > 0 && len(skillstest.Must(moved.Home(puppal.HomeID).Unfinished(t.Context(), bt.Start))(t)) == 0
	})
	if s.Heard(bt.SitterNote) != 1 {
		t.Error("a delivered alert was sent again")
	}
	sh.run(0, "backup running.zip")
	sh.run(1, "restore --replace running.zip", "is running")
	bt.Check(t, node.Stop())
	sh.run(0, "restore --replace running.zip", "Restored")

	back := newShell(t)
	back.dir = sh.dir
	unlock := skillstest.Must(server.Lock(back.Storage))(t)
	back.run(1, "restore running.zip", "another puppal is using")
	unlock()
	back.run(0, "restore running.zip")
	bt.WantDump(t, back.world().Service, bt.Dump(t, moved.Service))
}

func TestPetCommands(t *testing.T) {
	t.Parallel()
	sh, s := sampled(t)
	sh.run(0, "pet list", "home       momo  dog      7          5       Momo", "咪咪", "kennel")
	sh.run(1, "pet export momo", "2 pets answer", "--household")
	sh.run(1, "pet export rex", "no pet")
	sh.run(0, "pet export MOMO momo.zip --household home", "7 check-ins and 4 photos", "1 upload not yet developed")
	sh.run(1, "pet export 咪咪 momo.zip", "already exists")
	sh.run(0, "pet export 咪咪", "to puppal-咪咪-")
	sh.run(1, "restore momo.zip", "a pet is imported")
	sh.run(1, "pet import momo.zip --household nobody", "no household")

	before := bt.Dump(t, s.Service)
	for _, sh.input = range []string{"", "y\n"} {
		sh.run(1, "pet delete momo --household home", "for good", "was not deleted")
	}
	bt.WantDump(t, s.Service, before)
	sh.input = " momo \r\n"
	sh.run(0, "pet delete momo --household home", "Deleted Momo")
	sh.input = ""
	sh.run(0, "pet delete --yes momo")
	sh.run(0, "pet import momo.zip", "under the ID momo")
	bt.WantDog(t, s.Home(puppal.HomeID), bt.Dog)
	sh.run(0, "check", "2 pets, 8 check-ins and 5 photos")
}

func TestNewerDataIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		sh := newShell(t)
		sh.Database = w.Store.Postgres
		if sh.Database == "" {
			sh.Data = filepath.Dir(bt.Rows(t, w.Store, `PRAGMA database_list`)[0]["file"].(string))
		}
		w.AddPet(puppal.HomeID, bt.Dog)
		bt.Rows(t, w.Store, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
		bt.Check(t, errors.Join(
			os.WriteFile(sh.path("b.zip"), bt.Fixture(t, "../backup/testdata/backup-%d.zip", backup.Format.Version), 0o600),
			os.WriteFile(sh.path("p.zip"), bt.Fixture(t, "../archive/testdata/pet-%d.zip", archive.Format.Version), 0o600)))
		before := bt.Dump(t, w.Service)
		for _, command := range []string{
			"backup new.zip", "restore --replace b.zip", "check --repair b.zip --remove-orphans",
			"pet list", "pet export momo", "pet import p.zip", "pet delete -y momo",
		} {
			sh.run(1, command, "format 999", "newer puppal")
		}
		bt.WantDump(t, w.Service, before)
		testenv.WantFiles(t, sh.dir, "b.zip", "p.zip")
	})
	sh := newShell(t)
	newer := bt.Files{"manifest.json": []byte(`{"format": "puppal-backup", "version": 99}`)}.Zip(t)
	bt.Check(t, errors.Join(os.WriteFile(sh.path("b.zip"), newer, 0o600), os.Mkdir(sh.Data, 0o700)))
	sh.world()
	for _, command := range []string{"restore b.zip", "check --repair b.zip", "backup --overwrite b.zip"} {
		sh.run(1, command, "format 99", "newer puppal")
	}
	if !bytes.Equal(testenv.Read(t, sh.path("b.zip")), newer) {
		t.Error("a newer backup was overwritten")
	}
}

func TestFullDiskWhileBackingUp(t *testing.T) {
	t.Parallel()
	sh, s := sampled(t)
	bt.Check(t, s.Photos.Put(t.Context(), puppal.FullSize.Key(puppal.HomeID, s.Walk.ID), make([]byte, 2<<20)))
	for _, size := range []string{"16k", "64k", "200k", "1500k"} { // full within the snapshot, then among the photos
		sh.through = []string{
			testenv.Program(t, "unshare"), "--map-root-user", "--mount", "sh", "-c",
			`mount -t tmpfs -o size=$0 small . && cd "$PWD" && echo earlier >b.zip && { "$@"; s=$?; echo "left: $(ls -A) $(cat b.zip)."; exit $s; }`, size,
		}
		probe := exec.Command(sh.through[0], append(sh.through[1:], "true")...)
		if probe.Dir = sh.dir; probe.Run() != nil {
			t.Skip("this system lets no test mount a tmpfs")
		}
		sh.run(1, "backup --overwrite b.zip", "its disk is full", "left: b.zip earlier.")
	}
}
