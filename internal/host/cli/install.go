package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/datasaver"
	"satchel/internal/datasaver/console"
	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/host/install"
	"satchel/internal/host/install/agent"
	"satchel/internal/program"
	"satchel/internal/tool"
)

func installCommand() *cobra.Command {
	cmd := cmdline.Group("install", "Set satchel up in an agent program", `  satchel install hermes
  satchel install hermes --all-profiles --only images
  satchel install claude --dry-run`, installHermesCommand())
	for _, name := range agent.Names() {
		sub, dryRun := hostCommand(name, "Register the hook and the MCP server")
		only := onlyFlag(sub)
		sub.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
			state, _ := agent.Inspect(name) // Install reports whatever is wrong
			abilities := only.or(state.Abilities)
			lines, err := installed(abilities, *dryRun, func(program string, dryRun bool) ([]string, error) {
				return agent.Install(name, agent.Options{Program: program, Abilities: abilities, DryRun: dryRun})
			})
			printLines(cmd.OutOrStdout(), lines)
			return err
		})
		cmd.AddCommand(sub)
	}
	return cmd
}

func installHermesCommand() *cobra.Command {
	cmd, dryRun := hostCommand("hermes", "Install, enable and verify the Hermes Agent plugin")
	only, chosen := onlyFlag(cmd), profileFlags(cmd)
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		if _, err := install.FindHermes(); err != nil {
			return err
		}
		profiles, err := chosen()
		if err != nil {
			return err
		}
		return eachProfile(cmd, profiles, func(p install.Profile) ([]string, error) {
			record, _, _ := p.Plugin()
			abilities := only.or(record.Abilities)
			return installed(abilities, *dryRun, func(program string, dryRun bool) ([]string, error) {
				return p.Install(cmd.Context(), install.Record{Program: program, Abilities: abilities}, dryRun)
			})
		})
	})
	return cmd
}

// installed has register put a lasting path of this program into a host, and
// returns the whole story. A dry run comes first, so that a refusal changes nothing.
func installed(abilities ability.Set, dryRun bool, register func(program string, dryRun bool) ([]string, error)) ([]string, error) {
	place, err := program.Find("satchel")
	if err != nil {
		return nil, err
	}
	registered, err := register(place.Path, true)
	if err != nil {
		return nil, err
	}
	lines, err := place.Settle(dryRun)
	if err != nil {
		return nil, err
	}
	heading := "Would switch on:"
	if !dryRun {
		if registered, err = register(place.Path, false); err != nil {
			return append(lines, registered...), err
		}
		heading = "Switched on:"
	}
	lines = append(append(lines, registered...), heading)
	for _, a := range abilities {
		lines = append(lines, fmt.Sprintf("  %-7s %s", a, a.Describe()))
		if a == ability.Data {
			lines = append(lines, describeBudget(dryRun)...)
		}
	}
	return lines, nil
}

// describeBudget says what the gate will do. Only a real install takes over what Hermes has.
func describeBudget(dryRun bool) (lines []string) {
	saver := host.NewSaver(shell)
	defer saver.Ledger.Close()
	load := saver.Current
	if dryRun {
		load = saver.Store.Load
	}
	settings, err := load()
	for _, sentence := range slices.Concat(console.Summary(settings.Settings), datasaver.Troubles(err)) {
		lines = append(lines, fmt.Sprintf("  %-7s %s", "", sentence))
	}
	return append(lines, fmt.Sprintf("  %-7s Change that with `satchel data budget SIZE`, or gate nothing with `satchel data mode observe`.", ""))
}

func uninstallCommand() *cobra.Command {
	hermes, dryRun := hostCommand("hermes", "Remove the Hermes Agent plugin")
	chosen := profileFlags(hermes)
	hermes.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		profiles, err := chosen()
		if err != nil {
			return err
		}
		return eachProfile(cmd, profiles, func(p install.Profile) ([]string, error) { return p.Uninstall(cmd.Context(), *dryRun) })
	})
	cmd := cmdline.Group("uninstall", "Take satchel out of an agent program; the program and its settings stay", "  satchel uninstall hermes --all-profiles", hermes)
	for _, name := range agent.Names() {
		sub, dryRun := hostCommand(name, "Remove the hook and the MCP server")
		sub.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
			lines, err := agent.Uninstall(name, agent.Options{DryRun: *dryRun})
			printLines(cmd.OutOrStdout(), lines)
			return err
		})
		cmd.AddCommand(sub)
	}
	return cmd
}

func hostCommand(name, short string) (cmd *cobra.Command, dryRun *bool) {
	cmd = &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	return cmd, cmd.Flags().Bool("dry-run", false, "Say what would change, and change nothing.")
}

// profileFlags adds the flags that pick Hermes profiles.
func profileFlags(cmd *cobra.Command) (chosen func() ([]install.Profile, error)) {
	name := cmd.Flags().StringP("profile", "p", "", "The Hermes profile. By default the active one.")
	all := cmd.Flags().Bool("all-profiles", false, "Every Hermes profile.")
	cmd.MarkFlagsMutuallyExclusive("profile", "all-profiles")
	return func() ([]install.Profile, error) {
		if *all {
			return install.Profiles(), nil
		}
		profile, err := install.FindProfile(*name)
		return []install.Profile{profile}, err
	}
}

// eachProfile goes on past a profile that fails.
func eachProfile(cmd *cobra.Command, profiles []install.Profile, change func(install.Profile) ([]string, error)) (status error) {
	for _, p := range profiles {
		lines, err := change(p)
		printLines(cmd.OutOrStdout(), lines)
		if err != nil {
			printRefusal(cmd.ErrOrStderr(), tool.AsRefusal(err))
			status = cmdline.ErrReported
		}
	}
	return status
}
