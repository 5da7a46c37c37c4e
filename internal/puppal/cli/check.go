package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/puppal/backup"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Look for missing or damaged photos and records",
		Long: `Read every record, and compare every photo with its digest. The service may be
running. The exit status is 1 if something is wrong.`,
		Example: `  puppal check
  puppal check --repair puppal-2027-03-08.zip`,
		Args: cobra.NoArgs,
	}
	storage := storageFlags(cmd)
	repair := cmd.Flags().String("repair", "", "replace missing and damaged photos from this `backup`")
	remove := cmd.Flags().Bool("remove-orphans", false, "delete the files that no record needs, a day after it first met them")
	cmd.RunE = interruptibly(func(cmd *cobra.Command, _ []string) (err error) {
		var spares *backup.Spares
		if *repair != "" {
			if spares, err = backup.OpenSpares(*repair); err != nil {
				return fmt.Errorf("cannot use %s: %w", *repair, err)
			}
			defer spares.Close()
		}
		err = withNode(cmd, storage(), func(node *server.Node) error {
			report, err := backup.Check(cmd.Context(), node.Service, spares)
			if err != nil {
				return err
			}
			printReport(cmd, report)
			if *remove {
				err = removeOrphans(cmd, node, report)
			}
			return errors.Join(verdict(report), err)
		})
		if store.IsCorrupt(err) {
			return verdict(backup.Report{Damage: []string{err.Error()}})
		}
		return err
	})
	return cmd
}

func printReport(cmd *cobra.Command, r backup.Report) {
	out := cmd.OutOrStdout()
	for _, damage := range r.Damage {
		printf(out, "database: %s", strings.Join(strings.Fields(damage), " "))
	}
	printFaults(out, r.Faults, "repaired")
	for _, key := range r.Orphans {
		printf(out, "orphan: %s", key)
	}
	if r.Sound() {
		printf(out, "Checked %s: all is sound.", describeCensus(r.Census))
	}
}

func verdict(r backup.Report) error {
	left := 0
	for _, fault := range r.Faults {
		if !fault.Repaired {
			left++
		}
	}
	switch {
	case len(r.Damage) > 0:
		return tool.Problemf("the database is damaged: %s", strings.Join(strings.Fields(r.Damage[0]), " ")).
			Fixf("stop the service, and run puppal restore --replace with your latest backup")
	case left == 0:
		return nil
	case r.Barren():
		return tool.Problemf("not one photo was found").Fixf("name the place that has them with --photos, or run puppal check --repair with a backup")
	}
	return tool.Problemf("files missing or damaged: %d, of %s", left, counted(r.Photos, "photo")).Fixf("run puppal check --repair with a backup that has them")
}

func removeOrphans(cmd *cobra.Command, node *server.Node, r backup.Report) error {
	removed, err := backup.RemoveOrphans(cmd.Context(), node.Service, r)
	if errors.Is(err, backup.ErrUnsafe) {
		return tool.Problemf("%v", err).Fixf("make sure that --data, --database and --photos name one installation")
	} else if err != nil {
		return err
	}
	printf(cmd.OutOrStdout(), "Removed %s.", counted(removed, "orphan"))
	if left := len(r.Orphans) - removed; left > 0 {
		printf(cmd.OutOrStdout(), "Kept %d that may be uploads on their way in, or photos newer than a restored backup. To delete them, run this again in a day.", left)
	}
	return nil
}
