package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/host"
	"satchel/internal/settings"
	"satchel/internal/tool"
)

func configCommand() *cobra.Command {
	params := tool.ParamsOf[host.Settings]()
	cmd := &cobra.Command{
		Use:   "config [NAME [VALUE]]",
		Short: "Show or change the settings that every host shares",
		Long:  "Show or change the settings that every host shares.\nThe variable SATCHEL_<NAME> overrides a setting.",
		Example: `  satchel config
  satchel config image_max_file_size 100MiB
  satchel config image_max_file_size default`,
		ValidArgs: params.Names(),
	}
	cmd.Args = func(_ *cobra.Command, words []string) error {
		if len(words) == 0 {
			return nil
		}
		if _, known := params.Find(words[0]); !known {
			return fmt.Errorf("there is no setting named %q; use one of %s", words[0], strings.Join(params.Names(), ", "))
		}
		return nil
	}
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, words []string) error {
		if len(words) == 0 {
			return printSettings(cmd, func(settings.Value) bool { return true })
		}
		p, _ := params.Find(words[0])
		if text := strings.Join(words[1:], " "); len(words) > 1 {
			if strings.EqualFold(text, "default") {
				text = ""
			}
			if err := (host.Store{}).Set(p.Name, text); err != nil {
				return err
			}
		}
		return printSettings(cmd, func(v settings.Value) bool { return v.Name == p.Name })
	})
	return cmd
}

func printSettings(cmd *cobra.Command, wanted func(settings.Value) bool) error {
	if err := (host.Store{}).Sync(); err != nil {
		printRefusal(cmd.ErrOrStderr(), tool.AsRefusal(err))
	}
	values, err := settings.List[host.Settings]()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, v := range values {
		if wanted(v) {
			fmt.Fprintf(table, "%s\t%s\t(%s)\n", v.Name, cmdline.Printable(v.Text), v.Origin)
		}
	}
	return table.Flush()
}
