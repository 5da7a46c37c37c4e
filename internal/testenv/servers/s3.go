package servers

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"satchel/internal/testenv"
)

const region = "us-east-1"

// S3 returns the s3:// location of a new, empty bucket on a MinIO server, which
// the tests of one process share. It puts [S3Env] into this process's environment.
func S3(tb testing.TB) string {
	tb.Helper()
	server := sharedS3(tb)
	bucket := "test-" + strings.ToLower(rand.Text()[:12])
	client, err := server.client()
	if err == nil {
		err = client.MakeBucket(tb.Context(), bucket, minio.MakeBucketOptions{})
	}
	if err != nil {
		tb.Fatal(err)
	}
	return "s3://" + bucket + "/photos?endpoint=http://" + server.address + "&region=" + region
}

// S3Env returns the variables that let another process use the buckets of [S3].
func S3Env(tb testing.TB) []string {
	tb.Helper()
	return sharedS3(tb).env()
}

type s3Server struct {
	*daemon
	program, key, secret string
}

var s3 struct {
	once   sync.Once
	server s3Server
	err    error
}

func sharedS3(tb testing.TB) *s3Server {
	tb.Helper()
	testenv.Program(tb, "sh") // for the janitor
	program := testenv.Installed(tb, "s3/bin/minio")
	s3.once.Do(func() {
		s3.server = s3Server{program: program, key: rand.Text()[:20], secret: rand.Text()}
		s3.err = s3.server.open()
	})
	if s3.err != nil {
		tb.Fatal(s3.err)
	}
	return &s3.server
}

func (s *s3Server) open() (err error) {
	for _, variable := range s.env() {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if s.daemon, err = newDaemon("s3", syscall.SIGKILL); err != nil {
		return err
	}
	return s.startAnywhere(s)
}

func (s *s3Server) env() []string {
	return []string{"AWS_ACCESS_KEY_ID=" + s.key, "AWS_SECRET_ACCESS_KEY=" + s.secret, "AWS_SESSION_TOKEN=", "AWS_EC2_METADATA_DISABLED=true"}
}

func (s *s3Server) command(address string) *exec.Cmd {
	cmd := exec.Command(s.program, "server", "--quiet", "--address", address, "data")
	cmd.Env = []string{
		"HOME=" + s.dir, "MINIO_ROOT_USER=" + s.key, "MINIO_ROOT_PASSWORD=" + s.secret,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", // it contacts nothing, and opens no second port
		"MINIO_CI_CD=on", // it takes little memory, and accepts the system's own disk
	}
	return cmd
}

func (s *s3Server) client() (*minio.Client, error) {
	return minio.New(s.address, &minio.Options{Creds: credentials.NewStaticV4(s.key, s.secret, ""), Region: region, MaxRetries: 1})
}

func (s *s3Server) ping(ctx context.Context) error {
	client, err := s.client()
	if err == nil {
		_, err = client.ListBuckets(ctx)
	}
	return err
}
