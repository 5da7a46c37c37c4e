package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/publish"
	"satchel/internal/puppal"
	"satchel/internal/puppal/archive"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

func petCommand() *cobra.Command {
	return cmdline.Group("pet", "List, export, import and delete pets", `  puppal pet list
  puppal pet export Momo momo.zip
  puppal pet import momo.zip
  puppal pet delete Momo`, petListCommand(), petExportCommand(), petImportCommand(), petDeleteCommand())
}

const anyHousehold = "look only in the household with this `ID`"

func petListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the pets", Args: cobra.NoArgs}
	storage := storageFlags(cmd)
	household := cmd.Flags().String("household", "", anyHousehold)
	cmd.RunE = onNode(storage, func(cmd *cobra.Command, _ []string, node *server.Node) error {
		pets, err := listPets(cmd.Context(), node, *household)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "HOUSEHOLD\tID\tSPECIES\tCHECK-INS\tPHOTOS\tNAME")
		for _, pet := range pets {
			checkIns, photos, err := node.Home(pet.Household).CountCheckIns(cmd.Context(), pet.Record.ID)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\n", pet.Household, pet.Record.ID, pet.Record.Species, checkIns, photos, cmdline.Printable(pet.Record.Name))
		}
		return table.Flush()
	})
	return cmd
}

func petExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export PET [FILE]",
		Short: "Write one pet's records and photos to a zip file, without anyone's contacts",
		Args:  cobra.RangeArgs(1, 2),
	}
	storage := storageFlags(cmd)
	household := cmd.Flags().String("household", "", anyHousehold)
	overwrite := cmd.Flags().Bool("overwrite", false, "replace FILE if it exists")
	var options archive.Options
	cmd.Flags().BoolVar(&options.WithoutNotes, "without-notes", false, "leave out the check-ins' notes and edited messages")
	cmd.RunE = onNode(storage, func(cmd *cobra.Command, args []string, node *server.Node) error {
		pet, err := findPet(cmd.Context(), node, *household, args[0])
		if err != nil {
			return err
		}
		path := archive.FileName(pet.Record, node.Now())
		if len(args) > 1 {
			path = args[1]
		}
		var done archive.Exported
		err = writePrivately(path, *overwrite, storage(), func(w io.Writer, _ publish.Target) (err error) {
			done, err = archive.Export(cmd.Context(), node.Service, pet.Household, pet.Record.ID, w, options)
			return err
		})
		if err != nil {
			return err
		}
		for _, date := range done.Lost {
			printf(cmd.ErrOrStderr(), "The photo of %s is missing or damaged, and was left out. See puppal check.", date)
		}
		if done.Undeveloped > 0 {
			printf(cmd.ErrOrStderr(), "Left out %s not yet developed, which may have a location.", counted(done.Undeveloped, "upload"))
		}
		printf(cmd.OutOrStdout(), "Exported %s, with %s, to %s.", pet.Record.Name, describePet(done.CheckIns, done.Photos), path)
		printf(cmd.OutOrStdout(), "The names and contacts that PupPal knows were removed. The photos, the vet and all other text stay.")
		return nil
	})
	return cmd
}

func petImportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import FILE", Short: "Add the pet of an export", Args: cobra.ExactArgs(1)}
	storage := storageFlags(cmd)
	household := cmd.Flags().String("household", puppal.HomeID, "the `ID` of the household that gets the pet")
	cmd.RunE = onNode(storage, func(cmd *cobra.Command, args []string, node *server.Node) error {
		if _, err := listPets(cmd.Context(), node, *household); err != nil {
			return err
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		done, err := archive.Import(cmd.Context(), node.Service, *household, file, info.Size())
		if err != nil {
			return fmt.Errorf("cannot import %s: %w", args[0], err)
		}
		printf(cmd.OutOrStdout(), "Imported %s, with %s, under the ID %s.", done.Pet.Name, describePet(done.CheckIns, done.Photos), done.Pet.ID)
		printf(cmd.OutOrStdout(), "In its profile, add your emergency contact, and check the vet and the time zone (%s).", done.Pet.Timezone)
		return nil
	})
	return cmd
}

func petDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete PET", Short: "Delete a pet with all its records and photos", Args: cobra.ExactArgs(1)}
	storage := storageFlags(cmd)
	household := cmd.Flags().String("household", "", anyHousehold)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask first")
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, args []string) error {
		return withNode(cmd, storage(), func(node *server.Node) error {
			pet, err := findPet(cmd.Context(), node, *household, args[0])
			if err != nil {
				return err
			}
			home, name := node.Home(pet.Household), pet.Record.Name
			checkIns, photos, err := home.CountCheckIns(cmd.Context(), pet.Record.ID)
			if err != nil {
				return err
			}
			if !*yes {
				printf(cmd.ErrOrStderr(), "This deletes %s of the household %s for good, with %s.", name, pet.Household, describePet(checkIns, photos))
				fmt.Fprint(cmd.ErrOrStderr(), "Type the pet's name to go on: ")
				if typed, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n'); !sameName(typed, name) {
					return tool.Problemf("%s was not deleted", name).Fixf("type its name when asked, or add --yes")
				}
			}
			ctx, stop := cmdline.Interruptible(cmd) // once the records are gone, the photos must follow
			defer stop()
			if err := home.DeletePet(ctx, pet.Record.ID); err != nil {
				return err
			}
			printf(cmd.OutOrStdout(), "Deleted %s, with %s. Earlier backups still have them.", name, describePet(checkIns, photos))
			return nil
		})
	})
	return cmd
}

func describePet(checkIns, photos int) string {
	return counted(checkIns, "check-in") + " and " + counted(photos, "photo")
}

func sameName(typed, name string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(typed), " "), name)
}

// listPets returns the pets of a household or, with none, of all.
func listPets(ctx context.Context, node *server.Node, household string) (pets []store.Owned[puppal.Pet], err error) {
	households, err := node.Store.Households(ctx)
	if err != nil {
		return nil, err
	}
	known := false
	for _, h := range households {
		if household != "" && h.Household != household {
			continue
		}
		known = true
		own, err := node.Home(h.Household).Pets(ctx)
		if err != nil {
			return nil, err
		}
		for _, pet := range own {
			pets = append(pets, store.Owned[puppal.Pet]{Household: h.Household, Record: pet})
		}
	}
	if !known {
		return nil, tool.Problemf("there is no household %q", household).Fixf("give its ID; the first household's is %s", puppal.HomeID)
	}
	return pets, nil
}

// findPet returns the one pet that has an ID or, failing that, a name.
func findPet(ctx context.Context, node *server.Node, household, typed string) (pet store.Owned[puppal.Pet], err error) {
	pets, err := listPets(ctx, node, household)
	if err != nil {
		return pet, err
	}
	var byID, byName []store.Owned[puppal.Pet]
	for _, pet := range pets {
		if pet.Record.ID == strings.TrimSpace(typed) {
			byID = append(byID, pet)
		} else if sameName(typed, pet.Record.Name) {
			byName = append(byName, pet)
		}
	}
	found := byID
	if len(found) == 0 {
		found = byName
	}
	switch len(found) {
	case 0:
		return pet, tool.Problemf("there is no pet %q", typed).Fixf("give a name or an ID that puppal pet list shows")
	case 1:
		return found[0], nil
	}
	return pet, tool.Problemf("%d pets answer to %q", len(found), typed).Fixf("give the ID and the --household that puppal pet list shows")
}
