package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"satchel/internal/puppal/backup"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Bring a backup back, into any database and photo store",
		Long: `Bring a backup back, into any database and photo store. Stop the service first.
The backup is checked before anything changes, and the result afterwards.`,
		Example: `  puppal restore --verify puppal-2027-03-08.zip
  puppal restore puppal-2027-03-08.zip
  puppal restore puppal-2027-03-08.zip --database postgres://puppal@db/puppal --photos s3://puppal`,
		Args: cobra.ExactArgs(1),
	}
	storage := storageFlags(cmd)
	verify := cmd.Flags().Bool("verify", false, "only check the backup")
	replace := cmd.Flags().Bool("replace", false, "replace the records that the destination has")
	skip := cmd.Flags().Bool("skip-damaged", false, "go on without the photos that have been damaged inside the backup")
	cmd.MarkFlagsMutuallyExclusive("verify", "replace")
	cmd.MarkFlagsMutuallyExclusive("verify", "skip-damaged")
	cmd.RunE = interruptibly(func(cmd *cobra.Command, args []string) error {
		v, err := backup.Verify(cmd.Context(), args[0])
		if err != nil {
			return fmt.Errorf("cannot use %s: %w", args[0], err)
		}
		defer v.Close()
		if len(v.Spoiled) > 0 && !*skip {
			printFaults(cmd.ErrOrStderr(), v.Spoiled, "")
			return tool.Problemf("%s is damaged: it has lost %s since it was made; nothing was changed", args[0], counted(len(v.Spoiled), "file")).
				Fixf("use another copy, or restore the rest with --skip-damaged")
		}
		if !*verify {
			return restore(cmd, v, storage(), *replace)
		}
		printf(cmd.OutOrStdout(), "%s is sound. It has %s, from %s.", args[0], describeCensus(v.Manifest.Census), madeAt(v))
		if faults := v.Manifest.Faults; len(faults) > 0 {
			printf(cmd.OutOrStdout(), "These were already at fault when it was made:")
			printFaults(cmd.OutOrStdout(), faults, "")
		}
		return nil
	})
	return cmd
}

func madeAt(v *backup.Verified) string {
	return v.Manifest.CreatedAt.Local().Format("2006-01-02 15:04 MST")
}

func restore(cmd *cobra.Command, v *backup.Verified, storage server.Storage, replace bool) error {
	unlock, err := server.Lock(storage)
	if err != nil {
		return err
	}
	defer unlock()
	if err := setAsideIfDamaged(cmd, storage.DatabaseLocation(), replace); err != nil {
		return err
	}
	node, err := server.Open(cmd.Context(), storage, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	if err != nil {
		return fmt.Errorf("cannot open the destination: %w", err)
	}
	defer node.Close()
	report, err := v.Restore(cmd.Context(), node.Service, replace)
	printFaults(cmd.ErrOrStderr(), report.Faults, "")
	switch {
	case errors.Is(err, backup.ErrOccupied):
		return tool.Problemf("%v; nothing was changed", err).Fixf("name an empty one, or back this one up and add --replace")
	case errors.Is(err, backup.ErrServed):
		return tool.Problemf("%v; nothing was changed", err).Fixf("stop every node, wait half a minute, and try again")
	case errors.Is(err, blob.ErrFull), errors.Is(err, store.ErrFull):
		return tool.Problemf("the destination ran out of room").Fixf("free some space there, and restore again")
	case err != nil:
		return fmt.Errorf("the restore failed: %w", err)
	}
	out := cmd.OutOrStdout()
	printf(out, "Restored and checked %s, from %s.", describeCensus(report.Census), madeAt(v))
	if n := len(report.Faults); n > 0 {
		printf(out, "The backup had no sound copy of %s. Run puppal check --repair with another backup.", counted(n, "file"))
	}
	if n := len(report.Orphans); n > 0 {
		printf(out, "The photo store still has %s that the backup does not know. They may be the only copies of later photos: puppal check lists them.", counted(n, "file"))
	}
	return nil
}

// setAsideIfDamaged renames a SQLite file that no transaction could be trusted to replace.
func setAsideIfDamaged(cmd *cobra.Command, database string, replace bool) error {
	if _, err := os.Stat(database); store.IsPostgres(database) || err != nil {
		return nil
	}
	if damaged, err := isDamaged(cmd.Context(), database); !damaged {
		return err
	}
	if !replace {
		return tool.Problemf("%s is there, but damaged; nothing was changed", database).Fixf("add --replace, which keeps it under another name")
	}
	aside := database + ".damaged-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(database+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	printf(cmd.ErrOrStderr(), "The damaged database is now %s.", aside)
	return nil
}

func isDamaged(ctx context.Context, database string) (bool, error) {
	s, err := store.Open(ctx, database)
	if err != nil {
		return store.IsCorrupt(err), err
	}
	defer s.Close()
	damage, err := s.Audit(ctx)
	return len(damage) > 0, err
}
