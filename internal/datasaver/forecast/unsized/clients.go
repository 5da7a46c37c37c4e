package unsized

import "satchel/internal/datasaver/forecast"

const (
	playwrightTools = "playwright playwright-core @playwright/test patchright"
	browserTools    = playwrightTools + " puppeteer @puppeteer/browsers cypress"

	solvedNote    = "the packages are chosen by the client's own solver, from an index that it downloads first"
	missingNote   = "it downloads whichever dependencies are not cached, which only the tool itself can tell"
	browserNote   = "each browser is an archive of roughly 100 to 200 MB, unless it is installed already"
	toolchainNote = "it downloads a toolchain or runtime that the installer picks"
	accountNote   = "sizing it would take your credentials"
)

// clients are tried in order: the first that sees a download reports it.
var clients = [...]client{
	// Environments and system packages.
	{
		programs: "conda mamba micromamba", ecosystem: forecast.Conda,
		valued: "-n --name -p --prefix -c --channel -f --file -r --root-prefix --clone --solver --revision " +
			"--repodata-fn --subdir --platform --rc-file --channel-priority --cwd",
		inert:    "-h --offline",
		fetching: "install, create, update, upgrade, search, self-update, env create, env update",
		note:     solvedNote, cheaper: "--offline uses only the packages that are cached",
	},
	{
		programs: "pixi", ecosystem: forecast.Conda,
		valued:   "-e --environment -f --feature -p --platform -c --channel --manifest-path -s --spec",
		inert:    "-h --no-install --as-is",
		fetching: "add, install, i, reinstall, update, upgrade, run, shell, exec, lock, global install, global update, global sync, self-update",
		note:     solvedNote,
	},
	{
		programs: "brew", ecosystem: forecast.Brew,
		valued: "--file --appdir --cc --os --arch", inert: "-h -n --dry-run",
		fetching: "install, reinstall, upgrade, update, fetch, tap *, bundle, cask install",
		reading:  "bundle check, bundle list, bundle dump, bundle cleanup, bundle exec, bundle edit",
		note:     "Homebrew picks the bottles and their dependencies, and may update itself first",
		cheaper:  "HOMEBREW_NO_AUTO_UPDATE=1 skips Homebrew's own update",
	},
	{
		programs: "dnf dnf5 yum microdnf tdnf",
		valued:   "-c --config -x --exclude --repo --enablerepo --disablerepo --releasever --installroot --setopt --destdir",
		inert:    "-h -C --cacheonly --assumeno",
		fetching: "install, in, reinstall, update, upgrade, up, downgrade, distro-sync, makecache, check-update, download, " +
			"builddep, groupinstall, group install, module install, swap, system-upgrade download",
		note: solvedNote, cheaper: "--setopt=install_weak_deps=False leaves out recommended packages", lean: "--setopt",
	},
	{
		programs: "apk", valued: "-X --repository -p --root -t --virtual --arch --cache-dir --keys-dir --repositories-file",
		inert: "-h -s --simulate --no-network", fetching: "add, update, upgrade, fetch, fix", note: solvedNote,
	},
	{
		programs: "pacman yay paru", valued: "-b --dbpath -r --root --config --cachedir --ignore --overwrite --assume-installed",
		inert: "-h", fetches: pacmanFetches,
		note: solvedNote, cheaper: "--needed skips the packages that are up to date", lean: "--needed",
	},
	{
		programs: "zypper", valued: "-c --config -R --root -r --repo -t --type --from", inert: "-h -D --dry-run",
		fetching: "install, in, update, up, dist-upgrade, dup, patch, refresh, ref, source-install, si, download",
		note:     solvedNote, cheaper: "--no-recommends leaves out recommended packages", lean: "--no-recommends",
	},
	{
		programs: "pkg pkgin port opkg", inert: "-h",
		fetching: "install, update, upgrade, fetch, selfupdate", note: solvedNote,
	},
	{
		programs: "nix", valued: "-f --file --expr --extra-experimental-features", inert: "--offline --dry-run",
		fetching: "build, run, shell, develop, profile install, profile add, profile upgrade, flake update", note: missingNote,
	},
	{programs: "nix-shell nix-build", inert: "--version --dry-run", fetching: "*, .", note: missingNote},
	{
		programs: "snap", valued: "--channel --revision", inert: "-h --dangerous --list --time",
		fetching: "install, refresh, download", note: "the store picks the snap and the base that it needs",
	},
	{
		programs: "flatpak", valued: "--installation --arch", inert: "-h --no-pull",
		fetching: "install, update", note: "an application may bring a runtime of several hundred MB with it",
	},
	{
		programs: "winget choco scoop", valued: "-s --source -v --version -u --user -p --password --params --header", inert: "-h -? --noop --whatif",
		fetching: "install, add, upgrade, update, download, import, bucket add",
		note:     "the installers come from their publishers' own sites",
	},

	// Browsers.
	{
		programs: playwrightTools, inert: "-h --dry-run --list", fetching: "install .",
		note: browserNote, cheaper: "name the one browser that you need: playwright install --only-shell chromium",
	},
	{programs: playwrightTools, inert: "-h --dry-run --list", fetching: "install, install-deps", note: browserNote},
	{
		programs: "puppeteer @puppeteer/browsers cypress", valued: "--path --platform --base-url", inert: "-h",
		fetching: "install, browsers install", note: browserNote,
	},

	// Dependencies of other languages.
	{
		programs: "gem", valued: "-v --version -i --install-dir -n --bindir -s --source --platform", inert: "-h -l --local --explain",
		fetching: "install, i, update, fetch", note: missingNote,
	},
	{
		programs: "bundle bundler", valued: "--gemfile --path -j --jobs --retry --without --with", inert: "-h -v --version --local",
		fetching: "., install, update, add, cache, package", note: missingNote, cheaper: "--local uses only the gems that are cached",
	},
	{
		programs: "composer composer.phar", valued: "-d --working-dir", inert: "-h --dry-run",
		fetching: "install, i, update, u, upgrade, require, r, reinstall, create-project, self-update, global require, global update",
		note:     missingNote, cheaper: "--no-dev leaves out development packages", lean: "--no-dev",
	},
	{
		programs: "mvn mvnw mvnd",
		valued:   "-D --define -P --activate-profiles -f --file -s --settings -gs -pl --projects -rf -T --threads -l --log-file",
		flags:    "-am -amd -ntp -nsu -fae -ff -fn", inert: "-h -v --version -o --offline",
		fetching: "*", reading: "clean .", note: missingNote, cheaper: "--offline uses only what is cached",
	},
	{
		programs: "gradle gradlew",
		valued:   "-D -P -p --project-dir -x --exclude-task -g --gradle-user-home -I --init-script --tests --console --warning-mode",
		inert:    "-h -v --version --offline --stop --status",
		fetching: "*", note: missingNote, cheaper: "--offline uses only what is cached",
	},
	{programs: "sbt", inert: "-h --version", fetching: "*", note: missingNote},
	{
		programs: "dotnet", valued: "-c --configuration -f --framework -r --runtime -o --output -s --source -v --verbosity -p --project --version",
		inert: "-h --no-restore --no-build",
		fetching: "restore, build, publish, pack, test, run, add package, add * package, package add, new install, " +
			"tool install, tool update, tool restore, workload install, workload update, workload restore",
		note: missingNote,
	},
	{
		programs: "pipenv pdm", valued: "--python -r --requirements -i --index -G --group -p --project", inert: "-h --dry-run",
		fetching: "install, sync, update, add, lock, python install", note: missingNote,
	},
	{programs: "deno", inert: "-h --cached-only", fetching: "install, add, cache, upgrade", note: missingNote},
	{programs: "flutter dart", inert: "-h --offline", fetching: "pub get, pub add, pub upgrade, precache, upgrade", note: missingNote},
	{programs: "pod", fetching: "install, update, repo update", note: missingNote},
	{programs: "swift", inert: "-h", fetching: "package resolve, package update", note: missingNote},
	{programs: "mix", fetching: "deps.get, deps.update, archive.install", note: missingNote},
	{programs: "cabal stack opam luarocks vcpkg conan tlmgr", inert: "-h --dry-run", fetching: "install, update, upgrade, setup", note: missingNote},
	{programs: "cpanm", inert: "-h -V --version", fetching: "*", note: missingNote},
	{programs: "pre-commit", inert: "-h", fetching: "install-hooks, autoupdate", note: missingNote},

	// Toolchains.
	{
		programs: "rustup", valued: "--profile -c --component -t --target --toolchain", inert: "-h",
		fetching: "install, update, toolchain install, toolchain add, component add, target add, self update",
		note:     toolchainNote, cheaper: "--profile minimal leaves a new toolchain's documentation out", lean: "--profile",
	},
	{
		programs: "nvm fnm volta nodenv pyenv rbenv rvm goenv tfenv asdf mise sdk ghcup corepack", inert: "-h -l --list -L --list-all",
		fetching: "install, i, plugin add", note: toolchainNote,
	},
	{programs: "sdkmanager", inert: "--version --list --list_installed --uninstall", fetching: "*", note: toolchainNote},

	// Infrastructure.
	{
		programs: "helm", valued: "-n --namespace -f --values --set --set-string --set-file --version --repo --username --password --kube-context",
		inert:    "-h",
		fetching: "pull, fetch, repo add, repo update, dependency update, dependency build, dep update, dep up, dep build, plugin install",
		note:     "it downloads charts or a repository's whole index",
	},
	{
		programs: "terraform tofu terragrunt packer", valued: "-chdir -backend-config -var -var-file -from-module -plugin-dir",
		flags: "-help -upgrade -reconfigure -backend -input -no-color", inert: "-help -plugin-dir",
		fetching: "init, get, providers mirror",
		note:     "a provider can be several hundred MB", cheaper: "TF_PLUGIN_CACHE_DIR shares providers between projects",
	},
	{
		programs: "ansible-galaxy", valued: "-r --requirements-file -p --token --api-key -s --server", inert: "-h --offline",
		fetching: "install, collection install, role install", note: missingNote,
	},
	{
		programs: "vagrant minikube kind", valued: "--name --config --driver --provider", inert: "-h",
		fetching: "up, box add, box update, start, create cluster", note: "it downloads a machine image, unless that is cached",
	},
	{
		programs: "svn hg", valued: "-r --revision --username --password --depth", inert: "-h",
		fetching: "checkout, co, export * *, clone, pull", note: "the server does not say how large a repository is",
	},

	// Media, models and data sets.
	{
		programs: "yt-dlp youtube-dl gallery-dl",
		valued: "-f --format -S --format-sort -o --output -P --paths -a --batch-file -O --print -I --playlist-items -r --limit-rate " +
			"-u --username -p --password -2 --twofactor --video-password --ap-username --ap-password --add-header --add-headers " +
			"--cookies --cookies-from-browser --proxy --user-agent --referer --audio-format --audio-quality --merge-output-format " +
			"--remux-video --recode-video --sub-lang --sub-langs --sub-format --download-sections --download-archive " +
			"--max-filesize --match-filter --extractor-args --ffmpeg-location -N --concurrent-fragments -R --retries -t",
		inert: "-h --version -s --simulate --skip-download --no-download -F --list-formats --list-subs -j --dump-json " +
			"-J --dump-single-json -g --get-url -e --get-title --get-id --get-duration --get-filename",
		fetches: mediaDownload, note: "the size depends on the format that the site offers",
		cheaper: "-S res:480 picks a smaller picture, and -f bestaudio the sound alone", lean: "-f --format -S --format-sort -x --extract-audio",
	},
	{programs: "ffmpeg", valued: "-i -headers -cookies", subject: "-i", fetches: readsURL, note: "it reads a stream of unknown length"},
	{
		programs: "kaggle", valued: "-p --path -f --file", inert: "-h",
		fetching: "* download, * * download, * * * download, kernels output, kernels pull",
		note:     accountNote, cheaper: "-f FILE fetches one file", lean: "-f --file",
	},
	{
		programs: "gdown", valued: "-O --output --id --proxy --speed --format --user-agent", inert: "-h -V --version",
		subject: "--id", fetches: namesDriveFile, note: "Google Drive does not say how large a file is",
	},
	{
		programs: "spacy", inert: "-h", fetching: "download",
		note: "a pipeline is between about 10 and 600 MB", cheaper: "the pipelines whose names end in _sm are the smallest",
	},
	{programs: "nltk.downloader", valued: "-d --dir -u --url", inert: "-h", fetching: "*", note: "NLTK's index is not consulted"},
	{programs: "modelscope", valued: "--token --local_dir --cache_dir", inert: "-h", fetching: "download", note: "ModelScope is not consulted"},
	{programs: "dvc", valued: "-r --remote -j --jobs -o --out --rev", inert: "-h", fetching: "pull, fetch, get, import, get-url, import-url", note: accountNote},

	// Copies from other machines.
	{
		programs: "scp", valued: "-c -D -F -i -J -l -o -P -S -X", fetches: remoteCopy,
		note: accountNote, cheaper: "rsync -z skips what is here already and compresses the rest",
	},
	{
		programs: "rsync",
		valued: "-e --rsh -f --filter -B -M -T --exclude --include --exclude-from --include-from --files-from --rsync-path --chown " +
			"--chmod --usermap --groupmap --bwlimit --port --timeout --password-file --log-file --link-dest --backup-dir --max-size --min-size",
		inert: "-n --dry-run --list-only", fetches: remoteCopy,
		note: accountNote, cheaper: "-z compresses the transfer", lean: "-z --compress",
	},
	{programs: "sftp", valued: "-B -b -c -D -F -i -J -l -o -P -R -S -s -X", fetches: sftpGets, note: accountNote},
	{
		programs: "aws",
		valued: "--profile --region --endpoint-url --output --query --exclude --include --acl --storage-class --request-payer " +
			"--source-region --sse-c-key --sse-c-copy-source-key --sse-customer-key --bucket --key --range --content-type --metadata",
		inert: "--dryrun", fetching: "s3api get-object", reading: "* * help .", fetches: storageCopy, note: accountNote,
	},
	{
		programs: "gsutil gcloud s3cmd s5cmd azcopy",
		valued: "-o -h -x -u -i --project --account --billing-project --exclude --include --endpoint-url --access_key --secret_key " +
			"--include-pattern --exclude-pattern",
		inert: "--dry-run", fetching: "components install, components update", fetches: storageCopy, note: accountNote,
	},
	{
		programs: "rclone", valued: "--config --include --exclude --filter --files-from --transfers --checkers --bwlimit --log-file --max-transfer",
		inert: "-h -n --dry-run", fetches: rcloneCopy,
		note: accountNote, cheaper: "--max-transfer 100M stops at a limit", lean: "--max-transfer",
	},
	{programs: "axel lftp lftpget", valued: "-o --output -n -H --header -u -e", inert: "-h", fetches: anyRemoteURL, note: "this client's options are not followed"},
}
