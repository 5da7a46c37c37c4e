package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"satchel/internal/puppal"
	"satchel/internal/puppal/web"
	"satchel/internal/tool"
)

// A Greeting is what the person who started the service needs to know.
type Greeting struct {
	Local string // the URL that it listens at
	URL   string // the one to open
	// SetUp is the link that makes the first account, if there is none. It is a secret.
	SetUp string
}

// Serve runs the service until the context ends, and then finishes what it has begun.
// It calls greet once requests are answered.
func Serve(ctx context.Context, config Config, log *slog.Logger, greet func(Greeting)) error {
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return tool.Problemf("cannot listen on %s: %v", config.Listen, err).Fixf("stop the program that has that port, or choose another with --listen")
	}
	defer listener.Close()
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
	node, err := Open(ctx, config.Storage, log)
	if err != nil {
		return fmt.Errorf("cannot open PupPal's data: %w", err)
	}
	defer node.Close()
	node.Model, node.ModelTimeout, node.Notify, node.PublicURL = config.Model, config.ModelTimeout, config.Notify, config.PublicURL
	node.Hermes, node.Pusher.Subscriber = cmp.Or(config.Hermes, node.Hermes), config.pushSubscriber()
	if config.Honcho.URL != "" {
		node.Memory = &config.Honcho
	}
	greeting := Greeting{Local: "http://" + listener.Addr().String()}
	greeting.URL = cmp.Or(config.PublicURL, greeting.Local)
	token, err := node.Accounts.SetUpToken(ctx, puppal.HomeID)
	if err != nil {
		return err
	}
	if token != "" {
		greeting.SetUp = greeting.URL + web.SetUpPath(token)
	}
	server := &http.Server{Handler: routes(node, config), ReadHeaderTimeout: 30 * time.Second}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return node.Jobs.Run(ctx) })
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	greet(greeting)
	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
	return group.Wait()
}
