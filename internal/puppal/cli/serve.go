package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/server"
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
	var long strings.Builder
	long.WriteString(cmd.Short + ". It needs no configuration.\n\nVariables that have no flag:")
	for _, s := range server.Settings() {
		switch help := s.Help + " (" + s.Variable + ")"; {
		case s.Flag == "":
			fmt.Fprintf(&long, "\n  %-22s %s", s.Variable, s.Help)
		case s.Switch:
			cmd.Flags().Bool(s.Flag, false, help)
		default:
			cmd.Flags().String(s.Flag, "", help)
		}
	}
	cmd.Long = long.String()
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

func serveConfig(cmd *cobra.Command, storage server.Storage) (server.Config, error) {
	config, err := server.ReadConfig(func(s server.Setting) (value, source string) {
		if flag := cmd.Flags().Lookup(s.Flag); flag != nil && flag.Changed {
			return flag.Value.String(), "--" + s.Flag
		}
		return os.Getenv(s.Variable), s.Variable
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

func greet(w io.Writer, _ server.Config, g server.Greeting) {
	fmt.Fprintf(w, "PupPal is listening at %s\n", g.Local)
	if g.SetUp != "" {
		fmt.Fprintf(w, "\nOpen this link to make your account. It works once:\n\n  %s\n", g.SetUp)
	}
}
