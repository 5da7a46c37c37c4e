package cli

import (
	"os"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	stdio "satchel/internal/host/mcp"
	"satchel/internal/puppal/mcp"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Give an agent PupPal's tools, by MCP on standard input and output",
		Long: `Give an agent PupPal's tools, by MCP on standard input and output. They call the running service.

  PUPPAL_URL    where it runs (default ` + mcp.DefaultURL + `)
  PUPPAL_TOKEN  an API token from its settings; revoking it ends the agent's access`,
		Example: "  PUPPAL_TOKEN=... puppal mcp",
		Args:    cobra.NoArgs,
		RunE: cmdline.Action(func(cmd *cobra.Command, _ []string) error {
			ctx, stop := cmdline.Interruptible(cmd)
			defer stop()
			return stdio.Serve(ctx, "puppal", mcp.Tools(mcp.Client{URL: os.Getenv("PUPPAL_URL"), Token: os.Getenv("PUPPAL_TOKEN")}))
		}),
	}
}
