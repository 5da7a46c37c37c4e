package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"satchel/internal/cmdline"
	"satchel/internal/puppal"
	"satchel/internal/puppal/bridge"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/hermesprofile"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

func hermesCommands() []*cobra.Command {
	install := hermesInstallCommand()
	return []*cobra.Command{
		cmdline.Group("hermes", "Use PupPal in chat, as a profile of Hermes Agent", install.Example,
			install, hermesStatusCommand(), hermesUninstallCommand(), hermesClaimCommand()),
		bridgeCommand(),
	}
}

// A profileInstaller installs the profile for the service that a command's flags name.
type profileInstaller struct {
	cmd     *cobra.Command
	storage func() server.Storage
	url     string
}

func newProfileInstaller(cmd *cobra.Command) *profileInstaller {
	p := &profileInstaller{cmd: cmd, storage: storageFlags(cmd)}
	cmd.Flags().StringVar(&p.url, "url", "", "the service's `address` (PUPPAL_URL; default the one last used, or http://"+server.DefaultListen+")")
	return p
}

func (p *profileInstaller) serviceURL() string {
	var local string
	if domain := os.Getenv("PUPPAL_DOMAIN"); domain != "" {
		local = "https://" + domain
	} else if config, err := server.ReadConfig(fromEnvironment); err == nil && config.Listen != server.DefaultListen {
		local = localURL(config.Listen)
	}
	return cmp.Or(p.url, os.Getenv(hermesprofile.URLVariable), local)
}

func (p *profileInstaller) install(ctx context.Context, h hermesctl.Hermes, o hermesprofile.Options) (report hermesprofile.Report, err error) {
	o.URL, o.Token = p.serviceURL(), cmp.Or(o.Token, os.Getenv(hermesprofile.TokenVariable))
	if o.Program, err = settleProgram(p.cmd.OutOrStdout()); err != nil {
		return report, err
	}
	err = p.withData(func(data *hermesprofile.Data) error {
		o.Data = data
		report, err = hermesprofile.Install(ctx, h, o)
		return err
	})
	return report, err
}

// withData opens this machine's installation for some work, which gets nil if there is none.
func (p *profileInstaller) withData(work func(*hermesprofile.Data) error) error {
	storage := p.storage()
	if _, err := os.Stat(storage.DatabaseLocation()); err != nil && !store.IsPostgres(storage.DatabaseLocation()) {
		return work(nil)
	}
	return withNode(p.cmd, storage, func(node *server.Node) error {
		named := p.cmd.Flags().Changed("data") || p.cmd.Flags().Changed("database")
		return work(&hermesprofile.Data{Home: node.Home(puppal.HomeID), Accounts: node.Accounts, Named: named})
	})
}

func hermesInstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "install", Short: "Install or update the profile, and connect it to the service", Args: cobra.NoArgs,
		Long: `Install or update the profile, and connect it to the service.

An update keeps your jobs, skills, secrets, memories and model. For the service on this
machine it issues its own token. For another, give --url and an API token from the app's
settings, in PUPPAL_TOKEN or with --token-stdin.`,
		Example: `  puppal hermes install
  puppal hermes install --to telegram --jobs
  puppal hermes install --url https://pets.example.com --token-stdin`,
	}
	var o hermesprofile.Options
	installer := newProfileInstaller(cmd)
	cmd.Flags().StringVar(&o.To, "to", "", "send alerts to this `chat`: a platform such as telegram, or telegram:CHAT")
	cmd.Flags().StringVar(&o.Timezone, "timezone", "", "the `zone` of the profile's jobs (default the profile's, or else the first pet's)")
	jobs := cmd.Flags().Bool("jobs", false, "add the cron jobs for the voice and the review; --jobs=false removes them")
	tokenStdin := cmd.Flags().Bool("token-stdin", false, "read the API token from standard input")
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		h, err := hermesctl.Find(cmd.Context())
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("jobs") {
			o.Jobs = jobs
		}
		if *tokenStdin {
			if o.Token, err = readAPIToken(cmd); err != nil {
				return err
			}
		}
		if term.IsTerminal(int(os.Stdin.Fd())) {
			answers := bufio.NewScanner(cmd.InOrStdin())
			o.Confirm = func(question string) bool {
				cmd.PrintErr(question, " [Y/n] ")
				return answers.Scan() && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(strings.TrimSpace(answers.Text())))
			}
		}
		ctx, stop := cmdline.Interruptible(cmd) // so that what was set aside is put back
		defer stop()
		context.AfterFunc(ctx, stop) // a second Ctrl-C leaves a question
		report, err := installer.install(ctx, h, o)
		printProfileReport(cmd.OutOrStdout(), report)
		return err
	})
	return cmd
}

func readAPIToken(cmd *cobra.Command) (string, error) {
	var token []byte
	var err error
	if keyboard := int(os.Stdin.Fd()); term.IsTerminal(keyboard) {
		cmd.PrintErr("API token: ")
		token, err = term.ReadPassword(keyboard)
		cmd.PrintErrln()
	} else {
		token, err = io.ReadAll(io.LimitReader(cmd.InOrStdin(), 4<<10))
	}
	if words := strings.Fields(strings.TrimPrefix(string(token), "\ufeff")); err == nil && len(words) == 1 {
		return words[0], nil
	}
	return "", tool.Problemf("standard input does not hold one token").Fixf("make an API token in the app's settings, and give that alone")
}

func printProfileReport(w io.Writer, report hermesprofile.Report) {
	for _, line := range report.Done {
		fmt.Fprintln(w, cmdline.Printable(line))
	}
	if len(report.Next) > 0 {
		fmt.Fprintln(w, "\nNext:")
	}
	for _, line := range report.Next {
		fmt.Fprintln(w, "-", cmdline.Printable(line))
	}
}

func hermesUninstallCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "uninstall", Short: "Remove the profile's jobs, channel and token; its conversations stay", Args: cobra.NoArgs}
	installer := &profileInstaller{cmd: cmd, storage: storageFlags(cmd)}
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		h, err := hermesctl.Find(cmd.Context())
		if err != nil {
			return err
		}
		return installer.withData(func(data *hermesprofile.Data) error {
			report, err := hermesprofile.Disconnect(cmd.Context(), h, data)
			printProfileReport(cmd.OutOrStdout(), report)
			return err
		})
	})
	return cmd
}

func hermesStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the state of Hermes, the profile and its gateway", Args: cobra.NoArgs,
		RunE: cmdline.Action(func(cmd *cobra.Command, _ []string) error {
			status := hermesctl.Inspect(cmd.Context())
			if status.Problem != nil {
				return status.Problem
			}
			row := func(label, format string, args ...any) {
				fmt.Fprintf(cmd.OutOrStdout(), "%-8s %s\n", label, cmdline.Printable(fmt.Sprintf(format, args...)))
			}
			row("Hermes", "%s at %s", status.Hermes.Version, status.Hermes.Path)
			row("Profile", "%s in %s", status.Profile.Version, hermesctl.Home())
			row("Gateway", "%s", status.Gateway.State)
			for _, skill := range status.Skills {
				row("Skill", "%s", skill.Name)
			}
			jobs, err := hermesctl.ReadJobs()
			for _, job := range jobs {
				row("Job", "%s, %s, to %s", job.Name, job.State, job.Deliver)
			}
			client := hermesprofile.Client()
			if err := cmp.Or(err, client.Check(cmd.Context())); err != nil {
				return tool.Problemf("%v", err).Fixf("start `puppal serve`, and run `puppal hermes install` again")
			}
			row("Service", "%s accepts the profile's token", client.URL)
			return nil
		}),
	}
}

// hermesClaimCommand is what the profile's cron jobs run.
func hermesClaimCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "claim", Short: "Print a daily message for a cron job to deliver", Hidden: true}
	for _, job := range hermesprofile.Jobs {
		cmd.AddCommand(&cobra.Command{
			Use: job.Message, Args: cobra.NoArgs,
			RunE: cmdline.Action(func(cmd *cobra.Command, _ []string) error {
				text, err := job.Claim(cmd.Context(), time.Now())
				fmt.Fprint(cmd.OutOrStdout(), text)
				return err
			}),
		})
	}
	return cmd
}

func bridgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "bridge", Short: "Let an app manage the Hermes profile and its gateway over HTTP", Args: cobra.NoArgs,
		Long: `Let an app manage the Hermes profile and its gateway over HTTP.

  PUPPAL_BRIDGE_TOKEN  the bearer token that every request needs; required
  PUPPAL_WORKER_URL    what /worker/status probes, if not the service`,
		Example: `  export PUPPAL_BRIDGE_TOKEN=$(openssl rand -hex 32)
  puppal bridge`,
	}
	installer := newProfileInstaller(cmd)
	listen := cmd.Flags().String("listen", "", "the `address` to listen on (PUPPAL_BRIDGE_LISTEN; default "+bridge.DefaultListen+")")
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		handler, err := bridge.New(bridge.Config{
			Token: os.Getenv(bridge.TokenVariable), ServiceURL: installer.serviceURL(), WorkerURL: os.Getenv(bridge.WorkerVariable),
			Install: installer.install, Log: log,
		})
		if err != nil {
			return err
		}
		listener, err := bridge.Listen(cmp.Or(*listen, os.Getenv("PUPPAL_BRIDGE_LISTEN")))
		if err != nil {
			return err
		}
		ctx, stop := cmdline.Interruptible(cmd)
		defer stop()
		context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait
		fmt.Fprintf(cmd.OutOrStdout(), "The bridge is listening at http://%s\n", listener.Addr())
		if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
			log.Warn("other machines can reach the bridge, and its token is not encrypted: put HTTPS or a VPN in front")
		}
		return bridge.Serve(ctx, listener, handler)
	})
	return cmd
}
