// Package lookup is how a forecast learns about the world: it asks registries,
// reads files and questions installed clients, within limits of time and
// traffic that all its parts share, and remembers the answers on disk.
//
// Its errors are worded to be shown as the reason for an unknown size, and
// hold no secret.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/singleflight"

	"satchel/internal/safehttp"
)

const (
	// timeLimit leaves half a second of the promised ten to put a result together.
	timeLimit    = 9500 * time.Millisecond
	trafficLimit = 5_000_000
	maxParallel  = 32
	// maxFile is several times the largest lock files in use.
	maxFile = 64_000_000
)

var (
	// ErrTimeout means that the session's time is up.
	ErrTimeout = errors.New("the lookups ran out of time")
	// ErrTraffic means that an answer does not fit in what the session may still transfer.
	ErrTraffic = errors.New("the lookups would pass their limit of 5 MB")
	// ErrOffline means that an offline session has no answer on disk.
	ErrOffline = errors.New("not looked up while offline")
	// ErrRemote means that a file is on the terminal's machine, which is not this one.
	ErrRemote = errors.New("the file is on another machine or in a container")
)

// A Config sets up a [Session]. The zero value uses this process's environment
// and the real network, and keeps nothing on disk.
type Config struct {
	// Offline sends nothing: answers come from the cache, however old.
	Offline bool
	// Remote says that the command runs on another machine or in a container.
	Remote bool
	// TrustedHosts, each "host", "host:port" or a URL, may have private addresses.
	TrustedHosts []string
	// CacheDir is a folder for the cache alone. It is made when needed.
	CacheDir string
	// Project is the command's folder, in which Ask never finds a program.
	Project string
	// Getenv reads the user's environment.
	Getenv func(name string) (string, bool)
	// Environ is the environment, PATH included, in which Ask runs programs.
	Environ []string
	// Timeout replaces the limit of ten seconds.
	Timeout time.Duration
	// Network replaces the system's resolver and dialer.
	Network safehttp.Network
}

// A Session serves one forecast. It is safe for concurrent use.
type Session struct {
	*shared
	remote bool
}

// shared is what a session has in common with its [Session.Away].
type shared struct {
	config   Config
	alive    context.Context // ends at the time limit, or with Close
	end      context.CancelFunc
	client   *safehttp.Client
	cache    *cache
	flights  singleflight.Group
	slots    chan struct{}
	unpacked atomic.Int64
}

// New starts a session, and its clock. The caller must Close it.
func New(config Config) *Session {
	if config.Getenv == nil {
		config.Getenv = os.LookupEnv
	}
	s := &Session{remote: config.Remote, shared: &shared{
		config: config,
		cache:  newCache(config.CacheDir),
		slots:  make(chan struct{}, maxParallel),
	}}
	s.alive, s.end = context.WithTimeout(context.Background(), cmp.Or(config.Timeout, timeLimit))
	s.client = safehttp.New(safehttp.Config{
		Trusted: config.TrustedHosts,
		Getenv:  s.Getenv,
		// Every request in flight may finish one read after the limit is reached.
		MaxBytes: trafficLimit - maxParallel*safehttp.ReadSize,
		Network:  config.Network,
	})
	return s
}

// Close ends the session's lookups and connections, and trims the cache.
func (s *Session) Close() {
	s.end()
	s.client.Close()
	s.cache.trim()
}

// Away returns the same session for a command that runs somewhere else.
func (s *Session) Away() *Session { return &Session{shared: s.shared, remote: true} }

// Remote reports that the command runs on another machine or in a container,
// so that nothing installed or cached here may be subtracted.
func (s *Session) Remote() bool { return s.remote }

// Offline reports that the session answers from its cache only.
func (s *Session) Offline() bool { return s.config.Offline }

// Cost returns the bytes sent and received so far, TLS included.
func (s *Session) Cost() int64 { return s.client.Transferred() }

// Getenv returns a variable of the user's environment.
func (s *Session) Getenv(name string) string {
	value, _ := s.config.Getenv(name)
	return value
}

// Home returns the user's home folder, or "" if the environment names none.
func (s *Session) Home() string {
	if runtime.GOOS == "windows" {
		return cmp.Or(s.Getenv("USERPROFILE"), s.Getenv("HOME"))
	}
	return s.Getenv("HOME")
}

// Trust lets a URL's host and port have a private address. It is for what the
// user's own configuration or environment names, never for an address from the
// command or a project file. A URL without a scheme is taken as https.
func (s *Session) Trust(rawURL string) {
	if u, err := parseAddress(rawURL); err == nil {
		s.client.Trust(u)
	}
}

// IsLocal reports whether a URL names the terminal's own machine, and so is no
// download. A trusted host is never local.
func (s *Session) IsLocal(rawURL string) bool {
	u, err := parseAddress(rawURL)
	return err == nil && safehttp.IsLoopback(u.Hostname()) && !s.client.Trusts(u)
}

func parseAddress(rawURL string) (*url.URL, error) {
	if !strings.Contains(rawURL, "://") {
		rawURL = "https://" + rawURL
	}
	return url.Parse(rawURL)
}

// ReadFile is [ReadFile] for a file on the terminal's machine.
func (s *Session) ReadFile(path string) ([]byte, error) {
	if s.remote {
		return nil, ErrRemote
	}
	return ReadFile(path)
}

// ReadFile returns the contents of a regular file of at most 64 MB. It reads
// only as much as the file says that it holds, which for the kernel's files,
// such as a process's environment, is nothing.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > maxFile:
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("over the limit of %d MB", maxFile/1_000_000)}
	}
	// Opening must not wait if a pipe has just taken the file's place.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}

// bound returns a context that also ends with the session.
func (s *Session) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if s.alive.Err() != nil {
		cancel()
	}
	stop := context.AfterFunc(s.alive, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// whyEnded explains the end of a context from bound.
func (s *Session) whyEnded(ctx context.Context) error {
	if errors.Is(s.alive.Err(), context.DeadlineExceeded) || errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ErrTimeout
	}
	return context.Canceled
}
