package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/publish"
	"satchel/internal/puppal"
	"satchel/internal/puppal/backup"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

func backupCommands() []*cobra.Command {
	return []*cobra.Command{backupCommand(), restoreCommand(), checkCommand(), petCommand()}
}

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy every record and photo into one zip file",
		Long: `Copy every record and photo into one zip file. The service may be running.
The file holds secrets, so only you can read it.`,
		Example: "  puppal backup puppal-2027-03-08.zip",
		Args:    cobra.ExactArgs(1),
	}
	storage := storageFlags(cmd)
	overwrite := cmd.Flags().Bool("overwrite", false, "replace FILE if it exists")
	cmd.RunE = onNode(storage, func(cmd *cobra.Command, args []string, node *server.Node) error {
		path := args[0]
		var report backup.Report
		err := writePrivately(path, *overwrite, storage(), func(w io.Writer, target publish.Target) error {
			options := backup.Options{Scratch: filepath.Dir(target.Path)}
			if target.Existing != nil { // it may have the last sound copy of a photo
				spares, err := backup.OpenSpares(target.Path)
				if err == nil {
					defer spares.Close()
				} else if puppal.KindOf(err) == puppal.Conflict {
					return err
				}
				options.Spares = spares
			}
			manifest, faults, err := backup.Write(cmd.Context(), node.Service, w, options)
			report = backup.Report{Census: manifest.Census, Faults: faults}
			return err
		})
		if err != nil {
			return err
		}
		printFaults(cmd.ErrOrStderr(), report.Faults, "the backup keeps its earlier copy")
		printf(cmd.OutOrStdout(), "Backed up %s to %s.", describeCensus(report.Census), path)
		printf(cmd.OutOrStdout(), "Keep it private: it holds password hashes, model keys and notification addresses.")
		if report.Photos > 0 && report.Barren() {
			return tool.Problemf("the backup has the records, but not one of the photos").Fixf("name the place that has them with --photos, and back up again")
		}
		if len(report.Faults) > 0 {
			printf(cmd.ErrOrStderr(), "Files that are not sound: %d. Keep your earlier backups, and run puppal check --repair with one.", len(report.Faults))
		}
		return nil
	})
	return cmd
}

// onNode returns a command's action on an installation. Ctrl-C ends the command's context.
func onNode(storage func() server.Storage, work func(*cobra.Command, []string, *server.Node) error) func(*cobra.Command, []string) error {
	return interruptibly(func(cmd *cobra.Command, args []string) error {
		return withNode(cmd, storage(), func(node *server.Node) error { return work(cmd, args, node) })
	})
}

func interruptibly(work func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return cmdline.Action(func(cmd *cobra.Command, args []string) error {
		ctx, stop := cmdline.Interruptible(cmd)
		defer stop()
		cmd.SetContext(ctx)
		return work(cmd, args)
	})
}

// writePrivately makes a file that only its owner can read, and that appears whole or not at all.
func writePrivately(path string, overwrite bool, storage server.Storage, write func(io.Writer, publish.Target) error) error {
	taken := tool.Problemf("%s already exists", path).Fixf("choose another name, or add --overwrite")
	target, err := publish.Resolve(path)
	if err != nil {
		return tool.Problemf("cannot write %s: %v", path, err).Fixf("name a file in a folder that exists")
	}
	if database, err := os.Stat(storage.DatabaseLocation()); err == nil && os.SameFile(database, target.Existing) {
		return tool.Problemf("%s is the database itself", path).Fixf("name a new file, such as puppal.zip")
	}
	if target.Existing != nil && !overwrite {
		return taken
	}
	draft, err := target.Begin(publish.Options{Mode: 0o600, Replace: overwrite})
	if err == nil {
		defer draft.Discard()
		err = write(draft, target)
	}
	if err == nil {
		if target.Existing != nil {
			_ = os.Chmod(target.Path, 0o600) // the new file gets the old one's mode, where there are modes
		}
		_, err = draft.Publish()
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return taken
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, store.ErrFull):
		return tool.Problemf("%s was not written, because its disk is full", path).Fixf("free some space, or name a file on another disk")
	case err != nil:
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return nil
}

// printf prints a line that may hold people's text.
func printf(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, cmdline.Printable(fmt.Sprintf(format, args...)))
}

func printFaults(w io.Writer, faults []backup.Fault, repaired string) {
	for _, fault := range faults {
		if fault.Repaired {
			printf(w, "%v; %s", fault, repaired)
		} else {
			printf(w, "%v", fault)
		}
	}
}

func describeCensus(c store.Census) string {
	text := fmt.Sprintf("%s, %s and %s", counted(c.Pets, "pet"), counted(c.CheckIns, "check-in"), counted(c.Photos, "photo"))
	if c.Households > 1 {
		text += " of " + counted(c.Households, "household")
	}
	return text
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
