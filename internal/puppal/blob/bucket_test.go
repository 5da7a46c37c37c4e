package blob_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"satchel/internal/puppal/blob"
	"satchel/internal/testenv"
	"satchel/internal/testenv/servers"
)

func TestPrefixesShareABucket(t *testing.T) {
	t.Parallel()
	location := servers.S3(t)
	at := func(prefix string) blob.Store { return open(t, strings.Replace(location, "/photos?", prefix+"?", 1)) }
	put(t, at("/one/"), "a.jpg", nil)
	put(t, at("/one2"), "b.jpg", nil)
	wantKeys(t, at("/one"), "", "a.jpg")
	wantKeys(t, at(""), "", "one/a.jpg", "one2/b.jpg")
}

func TestCredentials(t *testing.T) {
	location, env := servers.S3(t), servers.S3Env(t)
	file := testenv.Write(t, "credentials", []byte("[default]\n"+strings.ToLower(env[0][:17])+env[0][17:]+"\n"+strings.ToLower(env[1][:21])+env[1][21:]))
	t.Setenv("HOME", t.TempDir())
	t.Setenv("AWS_PROFILE", "")
	refused := func(location, want string) {
		t.Helper()
		_, err := blob.Open(t.Context(), location)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "hunter22") || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused(strings.Replace(location, "test-", "absent-", 1), "no such bucket")
	down := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer down.Close()
	refused("s3://pets?region=r&endpoint="+down.URL, "reaching the bucket pets")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hunter22")
	refused(location, "AWS_SECRET_ACCESS_KEY")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file+".absent")
	refused(location, "AWS_SECRET_ACCESS_KEY")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	put(t, open(t, location), "a.jpg", nil)
}

func TestAFullBucket(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	for code, status := range map[string]int{"XMinioStorageFull": 507, "XMinioAdminBucketQuotaExceeded": 400, "QuotaExceeded": 403} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				fmt.Fprint(w, "<ListBucketResult/>")
				return
			}
			w.WriteHeader(status)
			fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
		}))
		defer server.Close()
		if err := open(t, "s3://pets?region=r&endpoint="+server.URL).Put(t.Context(), "a.jpg", nil); !errors.Is(err, blob.ErrFull) {
			t.Errorf("%s gives %v", code, err)
		}
	}
}
