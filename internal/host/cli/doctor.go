package cli

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/host/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check satchel and its hosts, and say how to mend what is wrong",
		Args:  cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "Print the findings as JSON.")
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		ctx, stop := cmdline.Interruptible(cmd)
		defer stop()
		var findings []doctor.Finding
		for finding := range doctor.Examine(ctx) {
			if findings = append(findings, finding); *asJSON {
				continue
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%-7s  %-9s %s\n", finding.Status, finding.Subject, cmdline.Printable(finding.Detail))
			if finding.Fix != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "%18s %s\n", "->", cmdline.Printable(finding.Fix))
			}
		}
		if *asJSON {
			if err := json.NewEncoder(cmd.OutOrStdout()).Encode(findings); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Problem }) {
			return cmdline.ErrReported
		}
		return nil
	})
	return cmd
}
