package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/host/hermes"
	"satchel/internal/host/hook"
	"satchel/internal/host/mcp"
)

// onlyFlag adds --only and returns its value.
func onlyFlag(cmd *cobra.Command) *ability.Set {
	abilities := ability.All()
	cmd.Flags().Var(&abilities, "only", "The abilities to switch on.")
	_ = cmd.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(strings.Split(abilities.String(), ","), cobra.ShellCompDirectiveNoFileComp))
	return &abilities
}

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the tools to an MCP client on standard input and output",
		Example: `  In the client's settings: {"command": "satchel", "args": ["mcp", "--only", "images"]}`,
		Args:    cobra.NoArgs,
	}
	abilities := onlyFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		ctx, stop := interruptible(cmd)
		defer stop()
		toolbox := host.Open()
		defer toolbox.Close()
		return mcp.Serve(ctx, toolbox.Tools(*abilities...))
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
	abilities := onlyFlag(cmd)
	answer := func(words []string) error {
		if asksForHelp(words) {
			return cmd.Help()
		}
		if err := cmd.Flags().Parse(words); err != nil {
			return err
		}
		return hook.Run(cmd.Flags().Arg(0), cmd.InOrStdin(), cmd.OutOrStdout(), *abilities, time.Now())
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
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			toolbox := host.Open()
			defer toolbox.Close()
			return hermes.Serve(cmd.InOrStdin(), cmd.OutOrStdout(), toolbox.Tools(ability.All()...))
		}),
	}
}

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use: host.WorkerCommand, Short: "Run image calls for another satchel process", Hidden: true,
		Run: func(cmd *cobra.Command, _ []string) { host.ServeWorker(cmd.InOrStdin(), cmd.OutOrStdout()) },
	}
}
