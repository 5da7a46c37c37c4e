package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/demo"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/web"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// When a node stops, a request that brings something has the longer time to finish.
// One that only reads, such as a page that waits for a result, can be made again.
const (
	readGrace  = time.Second
	writeGrace = 15 * time.Second
)

// A Greeting is what the person who started the service needs to know.
type Greeting struct {
	Listening *net.TCPAddr
	URL       string // the one to open
	// SetUp is the link that makes the first account, if there is none. It is a secret.
	SetUp string
}

// Serve runs the service until the context ends, and then finishes what it has begun.
// It calls greet once requests are answered.
func Serve(ctx context.Context, config Config, log *slog.Logger, greet func(Greeting)) (err error) {
	if config.Demo {
		folder, err := os.MkdirTemp("", "puppal-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		config.Storage = Storage{Data: folder}
	}
	unlock, err := Lock(config.Storage)
	if err != nil {
		return err
	}
	defer unlock()
	listener, err := listen(config.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	node, err := join(ctx, config, log)
	if err != nil {
		if ctx.Err() != nil { // it was asked to stop
			return nil
		}
		return err
	}
	defer node.Close()

	greeting := Greeting{Listening: listener.Addr().(*net.TCPAddr)}
	greeting.URL = cmp.Or(config.PublicURL, localURL(*greeting.Listening))
	if token, err := node.Accounts.SetUpToken(ctx, puppal.HomeID); err != nil {
		log.Error("cannot make the set-up link", "error", err)
	} else if token != "" {
		greeting.SetUp = greeting.URL + web.SetUpPath(token)
	}

	// Tasks go on until the last request is answered, since one may be waiting for them.
	workCtx, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	var work sync.WaitGroup
	defer work.Wait()
	defer stopWork()
	work.Go(func() { node.Jobs.Run(workCtx) })

	log.Info("started", "version", version.Number, "listen", greeting.Listening.String())
	greet(greeting)
	return answer(ctx, node, config, listener)
}

func listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		return listener, nil
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	problem := tool.Problemf("cannot listen on %s: %v", address, err)
	if errors.Is(err, fs.ErrPermission) {
		return nil, problem.Fixf("choose a port above 1023 with --listen, or on Linux allow this one: sudo setcap cap_net_bind_service=+ep PATH-OF-PUPPAL")
	}
	return nil, problem.Fixf("stop the program that has the port, which may be another puppal, or choose another address of this machine with --listen")
}

func localURL(address net.TCPAddr) string {
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

// join opens the installation as one of its serving nodes.
func join(ctx context.Context, config Config, log *slog.Logger) (*Node, error) {
	storage, err := introduced(config.Storage)
	if err != nil {
		return nil, err
	}
	node, err := Open(ctx, storage, log)
	if err != nil {
		return nil, fmt.Errorf("cannot open PupPal's data: %w", err)
	}
	if err = checkPeers(ctx, node.Store); err == nil {
		err = node.configure(ctx, config)
	}
	if err != nil {
		node.Close()
		return nil, err
	}
	return node, nil
}

func (n *Node) configure(ctx context.Context, config Config) error {
	n.Model, n.ModelTimeout, n.Notify, n.PublicURL = config.Model, config.ModelTimeout, config.Notify, config.PublicURL
	n.Hermes, n.Pusher.Subscriber = cmp.Or(config.Hermes, hermesctl.Program()), config.pushSubscriber()
	if config.Honcho.URL != "" {
		n.Memory = &config.Honcho
	}
	if err := n.setFirstLanguage(ctx, config); err != nil || !config.Demo {
		return err
	}
	return demo.Fill(ctx, n.Service)
}

// setFirstLanguage leaves the language to the household's members once it has any.
func (n *Node) setFirstLanguage(ctx context.Context, config Config) error {
	if config.Language == "" {
		return nil
	}
	home := n.Home(puppal.HomeID)
	if users, err := home.Users(ctx); err != nil || len(users) > 0 {
		return err
	}
	household, err := home.Household(ctx)
	if err != nil {
		return err
	}
	return home.Rename(ctx, household.Name, config.Language)
}

// answer serves requests until the context ends and those under way are over.
func answer(ctx context.Context, n *Node, config Config, listener net.Listener) error {
	readers, stopReaders := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReaders()
	server := &http.Server{
		Handler:           endReadsWith(readers, routes(n, config)),
		ReadHeaderTimeout: stallLimit, IdleTimeout: 2 * stallLimit, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(n.Log.Handler(), slog.LevelDebug), // the internet's broken handshakes
	}
	failed := make(chan error, 1)
	if config.Domain == "" {
		go func() { failed <- server.Serve(listener) }()
	} else {
		secure(ctx, n, config, server)
		go func() { failed <- server.ServeTLS(listener, "", "") }()
	}
	defer server.Close()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	n.Log.Info("stopping")
	defer time.AfterFunc(readGrace, stopReaders).Stop()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		n.Log.Warn("cut off the requests that had not finished")
	}
	return nil
}

func endReadsWith(readers context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(readers, cancel)()
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
}
