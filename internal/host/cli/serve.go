package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/host/hermes"
	"satchel/internal/host/hook"
	"satchel/internal/host/mcp"
)

// A choice is the value of --only, which is empty if it was not given.
type choice struct{ ability.Set }

// or returns the choice, else the usual abilities, else all.
func (o *choice) or(usual ability.Set) ability.Set {
	if len(o.Set) > 0 {
		return o.Set
	}
	if len(usual) > 0 {
		return usual
	}
	return ability.All()
}

func onlyFlag(cmd *cobra.Command) *choice {
	names, chosen := ability.All().String(), new(choice)
	cmd.Flags().Var(&chosen.Set, "only", "The abilities to switch on, of "+names+". By default all, or those already installed.")
	_ = cmd.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(strings.Split(names, ","), cobra.ShellCompDirectiveNoFileComp))
	return chosen
}

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the tools to an MCP client on standard input and output",
		Example: `  In the client's settings: {"command": "satchel", "args": ["mcp", "--only", "images"]}`,
		Args:    cobra.NoArgs,
	}
	only := onlyFlag(cmd)
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		ctx, stop := cmdline.Interruptible(cmd)
		defer stop()
		toolbox := host.Open("mcp")
		defer toolbox.Close()
		return mcp.Serve(ctx, "satchel", toolbox.Tools(only.or(nil)...))
	})
	return cmd
}

// hookCommand never fails, not even for wrong usage: these hosts read an exit
// status of 2 as an order to block the user's prompt.
func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:                "hook " + strings.Join(hook.Hosts(), "|"),
		Short:              "Answer one hook event of another agent program",
		Example:            `  echo '{"hook_event_name": "UserPromptSubmit", "prompt": "@chmod:755"}' | satchel hook claude`,
		ValidArgs:          hook.Hosts(),
		DisableFlagParsing: true,
	}
	only := onlyFlag(cmd)
	answer := func(words []string) error {
		if asksForHelp(words) {
			return cmd.Help()
		}
		if err := cmd.Flags().Parse(words); err != nil {
			return err
		}
		saver := host.NewSaver(cmd.Flags().Arg(0))
		defer saver.Ledger.Close()
		return hook.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), only.or(nil), saver)
	}
	cmd.Run = func(_ *cobra.Command, words []string) {
		if err := answer(words); err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "satchel: %v\n", asUsage(err))
		}
	}
	return cmd
}

func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hermes-bridge", Short: "Answer the Hermes plugin", Hidden: true,
		RunE: cmdline.Action(func(cmd *cobra.Command, _ []string) error {
			toolbox := host.Open("hermes")
			defer toolbox.Close()
			return hermes.Serve(cmd.InOrStdin(), cmd.OutOrStdout(), toolbox.Tools(ability.All()...), toolbox.Saver)
		}),
	}
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use: host.WorkerCommand, Short: "Run image calls for another satchel process", Hidden: true,
		Run: func(cmd *cobra.Command, _ []string) { host.ServeWorker(cmd.InOrStdin(), cmd.OutOrStdout()) },
	}
}
