package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/program"
	"satchel/internal/puppal/autostart"
	"satchel/internal/tool"
)

// jobs are what the system can keep running, each with the command that it runs.
var (
	serveJob  = autostart.Job{Name: "puppal", Description: "PupPal", Command: []string{"serve"}}
	bridgeJob = autostart.Job{Name: "puppal-bridge", Description: "PupPal's bridge to Hermes", Command: []string{"bridge"}}
)

func serviceCommands() []*cobra.Command {
	install := serviceInstallCommand()
	return []*cobra.Command{cmdline.Group("service", "Keep PupPal running, across restarts", install.Example, install, &cobra.Command{
		Use: "status", Short: "Say whether the service is installed and running", Args: cobra.NoArgs, RunE: withManager(serviceStatus),
	}, &cobra.Command{
		Use: "uninstall", Short: "Stop the service and the bridge; the data and the settings stay", Args: cobra.NoArgs, RunE: withManager(serviceUninstall),
	})}
}

func withManager(work func(*cobra.Command, autostart.Manager) error) func(*cobra.Command, []string) error {
	return cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		manager, err := autostart.Here()
		if err != nil {
			return err
		}
		return work(cmd, manager)
	})
}

func serviceInstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "install", Short: "Have the system run puppal serve, from now on", Args: cobra.NoArgs,
		Long: `Have the system run puppal serve, from now on, as you.

It takes the flags and variables of puppal serve, and keeps them in a private file.
Run it again to change some, or to restart the service after an upgrade.`,
		Example: `  puppal service install
  puppal service install --public-url https://pets.example.com --bridge`,
	}
	storageFlags(cmd)
	settingFlags(cmd)
	_ = cmd.Flags().MarkHidden("demo") // it exists, and is refused with a reason
	withBridge := cmd.Flags().Bool("bridge", false, "also run puppal bridge; --bridge=false removes it")
	cmd.RunE = withManager(func(cmd *cobra.Command, manager autostart.Manager) error {
		jobs := []autostart.Job{serveJob}
		if *withBridge || !cmd.Flags().Changed("bridge") && manager.Installed(bridgeJob.Name) {
			jobs = append(jobs, bridgeJob)
		} else if manager.Installed(bridgeJob.Name) {
			if err := manager.Uninstall(cmd.Context(), bridgeJob.Name); err != nil {
				return err
			}
		}
		return installService(cmd, manager, jobs)
	})
	return cmd
}

func installService(cmd *cobra.Command, manager autostart.Manager, jobs []autostart.Job) error {
	out := cmd.OutOrStdout()
	settings, err := gatherSettings(cmd, len(jobs) > 1)
	if err != nil {
		return err
	}
	link, err := settings.setUpLink(cmd)
	if err != nil {
		return err
	}
	self, err := settleProgram(out)
	if err != nil {
		return err
	}
	if err := settings.save(); err != nil {
		return err
	}
	printLines(out, "The settings are in "+settings.path+".")
	for _, job := range jobs {
		job.Command = append([]string{self}, append(job.Command, "--env-file", settings.path)...)
		log := fmt.Sprintf(manager.Journal, job.Name)
		if manager.Journal == "" {
			log = filepath.Join(filepath.Dir(settings.path), job.Name+".log")
			job.Command = append(job.Command, "--log-file", log)
		}
		warnings, err := manager.Install(cmd.Context(), job)
		if err != nil {
			return err
		}
		if !staysUp(cmd.Context(), manager, job.Name) {
			return tool.Problemf("%s is installed, but it stopped at once", job.Description).
				Fixf("stop any other puppal that has the same port or data, and it will start by itself; its log says more: %s", log)
		}
		printLines(out, append([]string{job.Description + " is running, and will keep running. Its log: " + log}, warnings...)...)
	}
	if link != "" {
		printLines(out, "", "Open this link to make your account. It works once:", "", "  "+link)
	}
	return nil
}

// settleProgram returns a path at which this program will still be found later.
func settleProgram(out io.Writer) (string, error) {
	place, err := program.Find("puppal")
	if err != nil {
		return "", err
	}
	lines, err := place.Settle(false)
	printLines(out, lines...)
	return place.Path, err
}

// staysUp waits out a start that fails, which the system first reports as running.
func staysUp(ctx context.Context, manager autostart.Manager, name string) bool {
	time.Sleep(time.Second)
	return manager.Running(ctx, name)
}

func serviceStatus(cmd *cobra.Command, manager autostart.Manager) (err error) {
	if !manager.Installed(serveJob.Name) {
		return tool.Problemf("the service is not installed").Fixf("run puppal service install")
	}
	for _, job := range []autostart.Job{serveJob, bridgeJob} {
		state := "running"
		if !manager.Installed(job.Name) {
			continue
		}
		if !manager.Running(cmd.Context(), job.Name) {
			state, err = "not running", cmdline.ErrReported
		}
		printLines(cmd.OutOrStdout(), fmt.Sprintf("%s: %s (%s)", job.Description, state, manager.Path(job.Name)))
	}
	return err
}

func serviceUninstall(cmd *cobra.Command, manager autostart.Manager) error {
	for _, job := range []autostart.Job{bridgeJob, serveJob} {
		if manager.Installed(job.Name) {
			if err := manager.Uninstall(cmd.Context(), job.Name); err != nil {
				return err
			}
		}
	}
	printLines(cmd.OutOrStdout(), "The system no longer runs PupPal. Its data and settings are untouched.")
	return nil
}

func printLines(w io.Writer, lines ...string) {
	for _, line := range lines {
		printf(w, "%s", line)
	}
}
