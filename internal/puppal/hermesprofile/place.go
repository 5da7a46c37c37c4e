package hermesprofile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/semver"

	distribution "satchel/hermes/puppal"
	"satchel/internal/host/hermeshome"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// sourceFolder is where the distribution is unpacked. It stays, as Hermes updates from there.
func sourceFolder() string {
	root, _ := hermeshome.Root()
	return filepath.Join(root, "distributions", hermesctl.ProfileName)
}

// place has Hermes install or update the distribution.
func (in *installer) place(ctx context.Context) error {
	home, before := hermesctl.Home(), hermesctl.ReadProfile()
	if exists(home) && !before.Installed {
		return tool.Problemf("%s is in the way, and is not PupPal's profile", home).
			Fixf("give it another name with `hermes profile rename %s NAME`", hermesctl.ProfileName)
	}
	if semver.Compare("v"+before.Version, "v"+version.Number) > 0 {
		return tool.Problemf("the installed profile is version %s, newer than this puppal's %s", before.Version, version.Number).Fixf("use the newer puppal")
	}
	if err := errors.Join(os.RemoveAll(sourceFolder()), os.CopyFS(sourceFolder(), distribution.Files)); err != nil {
		return tool.Problemf("cannot unpack the profile: %v", err).Fixf("check that folder's permissions and the free space")
	}
	if before.Installed {
		return in.update(ctx)
	}
	if err := in.apply(ctx, "profile", "install", sourceFolder(), "--yes"); err != nil {
		return err
	}
	in.did("Installed the profile %s %s in %s.", hermesctl.ProfileName, version.Number, home)
	in.advise("Choose its model and give its key with `%s model`.", inProfile)
	return nil
}

func (in *installer) update(ctx context.Context) (err error) {
	// A profile that was installed by hand names a source that may be old, or gone.
	err = editYAML(filepath.Join(hermesctl.Home(), "distribution.yaml"), func(manifest mapping) { manifest.setText("source", sourceFolder()) })
	if err != nil {
		return err
	}
	// Hermes replaces a distribution's folders whole, so the owner's own skills and scripts
	// wait where it leaves things alone. Any that a crash left there come back first.
	shelter := filepath.Join(hermesctl.Home(), "local", "puppal-update")
	defer func() {
		if failure := moveOwners(shelter, hermesctl.Home()); failure != nil {
			err = tool.Problemf("cannot put your skills and scripts back: %v", failure).Fixf("move them from %s to %s", shelter, hermesctl.Home())
		}
	}()
	if err := errors.Join(moveOwners(shelter, hermesctl.Home()), moveOwners(hermesctl.Home(), shelter)); err != nil {
		return tool.Problemf("cannot keep your skills and scripts safe during the update: %v", err).Fixf("check the permissions in %s", hermesctl.Home())
	}
	if err := in.apply(ctx, "profile", "update", hermesctl.ProfileName, "--yes"); err != nil {
		return err
	}
	in.did("Updated the profile %s to %s in %s.", hermesctl.ProfileName, version.Number, hermesctl.Home())
	return nil
}

func (in *installer) apply(ctx context.Context, args ...string) error {
	out, err := in.hermes.Run(ctx, args...)
	if err == nil && hermesctl.ReadProfile().Version != version.Number {
		return hermesctl.Failed(out, args...)
	}
	return err
}

// moveOwners moves the skills and scripts that are not the distribution's. It replaces
// nothing: one whose name is taken gets a longer one.
func moveOwners(from, to string) error {
	for _, folder := range []string{"skills", "scripts"} {
		entries, err := os.ReadDir(filepath.Join(from, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if _, err := fs.Stat(distribution.Files, name); err == nil {
				continue
			}
			target := filepath.Join(to, name)
			for exists(target) {
				target += ".kept"
			}
			if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Rename(filepath.Join(from, name), target)); err != nil {
				return err
			}
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
