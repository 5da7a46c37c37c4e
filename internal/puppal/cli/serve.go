package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/puppal/demo"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

func serveCommands() []*cobra.Command {
	return []*cobra.Command{serveCommand(), {
		Use: photo.WorkerCommand, Short: "Develop photos for another puppal process", Hidden: true,
		Run: func(cmd *cobra.Command, _ []string) { photo.ServeWorker(cmd.InOrStdin(), cmd.OutOrStdout()) },
	}}
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the app, the API, the webhooks and the daily work", Args: cobra.NoArgs,
		Example: `  puppal serve
  puppal serve --demo
  puppal serve --public-url https://pets.example.com`,
	}
	storage := storageFlags(cmd)
	cmd.Long = cmd.Short + ". It needs no configuration.\n\nVariables that have no flag:" + settingFlags(cmd)
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		config, err := serveConfig(cmd, storage())
		if err != nil {
			return err
		}
		ctx, stop := cmdline.Interruptible(cmd)
		defer stop()
		context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
		return server.Serve(ctx, config, newLog(cmd.ErrOrStderr(), config), func(g server.Greeting) { greet(cmd.OutOrStdout(), config, g) })
	})
	return cmd
}

// settingFlags adds the flags of the service's settings, and returns the help for those that have none.
func settingFlags(cmd *cobra.Command) string {
	var variables strings.Builder
	for _, s := range server.Settings() {
		switch help := s.Help + " (" + s.Variable + ")"; {
		case s.Flag == "":
			fmt.Fprintf(&variables, "\n  %-22s %s", s.Variable, s.Help)
		case s.Switch:
			cmd.Flags().Bool(s.Flag, false, help)
		default:
			cmd.Flags().String(s.Flag, "", help)
		}
	}
	return variables.String()
}

func serveConfig(cmd *cobra.Command, storage server.Storage) (server.Config, error) {
	config, err := server.ReadConfig(func(s server.Setting) (value, source string) {
		if flag := cmd.Flags().Lookup(s.Flag); flag != nil && flag.Changed {
			return flag.Value.String(), "--" + s.Flag
		}
		return fromEnvironment(s)
	})
	if err != nil {
		return config, err
	}
	for _, flag := range []string{"data", "database", "photos"} {
		if config.Demo && cmd.Flags().Changed(flag) {
			return config, tool.Problemf("the demo uses a folder of its own, and never --%s", flag).Fixf("leave out --%s, or the demo", flag)
		}
	}
	config.Storage = storage
	return config, nil
}

func newLog(w io.Writer, config server.Config) *slog.Logger {
	options := &slog.HandlerOptions{Level: config.LogLevel}
	if config.LogJSON {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// greet writes to standard output, away from the log: the set-up link is a secret.
func greet(w io.Writer, config server.Config, g server.Greeting) {
	fmt.Fprintf(w, "\nPupPal is running at %s\n\n", g.URL)
	row := func(name, value string) { fmt.Fprintf(w, "  %-10s %s\n", name, cmdline.Printable(value)) }
	row("Listening", g.Listening.String())
	switch {
	case config.Demo:
		row("Data", "samples, deleted when it stops")
		row("Sign in", fmt.Sprintf("as %q with the password %q", demo.Login, demo.Password))
	case store.IsPostgres(config.Storage.Database):
		row("Data", "PostgreSQL, with photos in "+config.Storage.PhotosLocation())
	default:
		row("Data", filepath.Dir(config.Storage.DatabaseLocation()))
	}
	if model, err := url.Parse(config.Model.URL); err == nil && config.Model.URL != "" {
		row("Model", config.Model.Name+" at "+model.Host)
	}
	switch {
	case config.Demo || config.PublicURL != "":
	case g.Listening.IP.IsLoopback():
		row("Phones", "cannot reach it yet; see --public-url and --domain")
	default:
		row("Phones", "need HTTPS for alerts and offline use; see --public-url and --domain")
	}
	if g.SetUp != "" {
		fmt.Fprintf(w, "\nOpen this link to make your account. It works once:\n\n  %s\n", g.SetUp)
	}
	fmt.Fprint(w, "\nPress Ctrl-C to stop.\n\n")
}
