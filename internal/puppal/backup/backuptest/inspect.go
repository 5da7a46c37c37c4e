package backuptest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

// Check ends a test at an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A Row is values by column.
type Row = map[string]any

// Rows returns the result of a query.
func Rows(tb testing.TB, s *store.Store, query string) (all []Row) {
	tb.Helper()
	rows := skillstest.Must(s.Writer.QueryContext(tb.Context(), query))(tb)
	defer rows.Close()
	names := skillstest.Must(rows.Columns())(tb)
	for rows.Next() {
		values, row := make([]any, len(names)), Row{}
		for i := range values {
			values[i] = &values[i]
		}
		Check(tb, rows.Scan(values...))
		for i, value := range values {
			if raw, ok := value.([]byte); ok {
				value = string(raw)
			}
			row[names[i]] = value
		}
		all = append(all, row)
	}
	Check(tb, rows.Err())
	return all
}

// Tables returns the name of every table, but for those of the queue and the migrations.
func Tables(tb testing.TB, s *store.Store) (names []string) {
	tb.Helper()
	query := `SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1`
	if s.Postgres != "" {
		query = `SELECT tablename::text AS name FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1`
	}
	for _, row := range Rows(tb, s, query) {
		name := row["name"].(string)
		if owner, _, _ := strings.Cut(name, "_"); !slices.Contains([]string{"river", "goose", "sqlite"}, owner) {
			names = append(names, name)
		}
	}
	return names
}

// Dump returns a line for every row and every file of an installation, in order.
func Dump(tb testing.TB, svc *skills.Service) (lines []string) {
	tb.Helper()
	for _, table := range Tables(tb, svc.Store) {
		for _, row := range Rows(tb, svc.Store, `SELECT * FROM `+table) {
			lines = append(lines, fmt.Sprintf("%s %#v", table, row))
		}
	}
	for _, key := range Keys(tb, svc.Photos) {
		lines = append(lines, "file "+key+" "+secret.Digest(skillstest.Must(svc.Photos.Get(tb.Context(), key))(tb)))
	}
	slices.Sort(lines)
	return lines
}

// Keys returns those of a photo store.
func Keys(tb testing.TB, photos blob.Store) (keys []string) {
	tb.Helper()
	for key, err := range photos.Keys(tb.Context(), "") {
		Check(tb, err)
		keys = append(keys, key)
	}
	return keys
}

// WantDump checks that an installation is exactly as an earlier [Dump] says.
func WantDump(tb testing.TB, svc *skills.Service, want []string) {
	tb.Helper()
	got := Dump(tb, svc)
	for _, line := range want {
		if !slices.Contains(got, line) {
			tb.Errorf("lost: %.300s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			tb.Errorf("gained: %.300s", line)
		}
	}
}

// Files are those of a zip file, by name.
type Files map[string][]byte

// Unzip reads a zip file.
func Unzip(tb testing.TB, data []byte) Files {
	tb.Helper()
	files := Files{}
	for _, file := range skillstest.Must(zip.NewReader(bytes.NewReader(data), int64(len(data))))(tb).File {
		files[file.Name] = skillstest.Must(io.ReadAll(skillstest.Must(file.Open())(tb)))(tb)
	}
	return files
}

// Zip returns a zip file.
func (f Files) Zip(tb testing.TB) []byte {
	tb.Helper()
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		skillstest.Must(skillstest.Must(w.Create(name))(tb).Write(f[name]))(tb)
	}
	Check(tb, w.Close())
	return data.Bytes()
}

// Forge is [Files.Zip] with checksums that fit whatever was changed.
func (f Files) Forge(tb testing.TB) []byte {
	tb.Helper()
	delete(f, "SHA256SUMS")
	var sums []byte
	for name, data := range f {
		sums = fmt.Appendf(sums, "%s  %s\n", secret.Digest(data), name)
	}
	f["SHA256SUMS"] = sums
	return f.Zip(tb)
}

// Replace changes the first occurrence of some text in a file, which must have it.
func (f Files) Replace(tb testing.TB, name, old, with string) Files {
	tb.Helper()
	if !bytes.Contains(f[name], []byte(old)) {
		tb.Fatalf("%s lacks %q", name, old)
	}
	f[name] = bytes.Replace(f[name], []byte(old), []byte(with), 1)
	return f
}

// WantError checks that an error says some things.
func WantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			tb.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
