package unsized

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

const secret = "ghp_Zx81Kq0pLm27Vb93Tt45Rr60Ee18Ww72Qq39"

func downloads(text string) ([]forecast.Download, error) {
	invocations, err := command.Parse(text, command.Terminal{
		Dir:    "/app",
		Getenv: func(name string) (string, bool) { return secret, name == "TOKEN" },
	})
	var all []forecast.Download
	for _, inv := range invocations {
		all = append(all, Ecosystem.Recognize(inv)...)
	}
	return all, err
}

func only(t *testing.T, text string) forecast.Download {
	t.Helper()
	all, err := downloads(text)
	if len(all) != 1 || err != nil {
		t.Errorf("%s: got %v and error %v, want one download", text, all, err)
		return forecast.Download{}
	}
	return all[0]
}

// recognised gives each command's ecosystem, kind and target.
var recognised = map[string]string{
	"conda install -y -c conda-forge numpy=1.26":     "conda conda: install numpy=1.26",
	"micromamba -r /m create -n ml python=3.12":      "conda micromamba: create python=3.12",
	"mamba env update -f environment.yml":            "conda mamba: env update",
	"conda install --dry-run scipy":                  "conda conda: install scipy",
	"pixi add -f test pytest":                        "conda pixi: add pytest",
	"brew install --cask firefox":                    "brew brew: install firefox",
	"brew tap a/b":                                   "brew brew: tap a/b",
	"brew bundle":                                    "brew brew: bundle",
	"sudo dnf -y --enablerepo crb install gcc":       "other dnf: install gcc",
	"docker exec web apk add --virtual .deps gcc":    "other apk: add gcc",
	"pacman -Syu --noconfirm":                        "other pacman: pacman",
	"pacman -S git":                                  "other pacman: git",
	"zypper -n in git":                               "other zypper: in git",
	"snap install go --channel 1.26/stable":          "other snap: install go",
	"flatpak install flathub org.gimp.GIMP":          "other flatpak: install flathub org.gimp.GIMP",
	"winget.exe install -e Git.Git":                  "other winget: install Git.Git",
	"nix-shell -p jq":                                "other nix-shell: jq",
	"playwright install":                             "other playwright: install",
	"npx -y playwright@1.50 install --with-deps":     "other playwright: install",
	"python3.12 -u -m playwright install chromium":   "other playwright: install chromium",
	"uv run playwright install webkit":               "other playwright: install webkit",
	"pnpm --filter web exec playwright install":      "other playwright: install",
	"yarn playwright install":                        "other playwright: install",
	"npm exec -- playwright install":                 "other playwright: install",
	"npx puppeteer browsers install chrome":          "other puppeteer: browsers install chrome",
	"npx @puppeteer/browsers@2 install chrome":       "other @puppeteer/browsers: install chrome",
	"gem install rails -v 8.0":                       "other gem: install rails",
	"bundle":                                         "other bundle: bundle",
	"bundle exec pod install":                        "other pod: install",
	"composer require a/b":                           "other composer: require a/b",
	"./mvnw -ntp -pl core -Dfoo=ov clean package":    "other mvnw: clean package",
	"gradlew.bat build -x test":                      "other gradlew: build",
	"dotnet add app.csproj package Serilog":          "other dotnet: add app.csproj package Serilog",
	"pipenv install":                                 "other pipenv: install",
	"rustup target add wasm32-wasip1":                "other rustup: target add wasm32-wasip1",
	". ~/.nvm/nvm.sh; nvm install 22":                "other nvm: install 22",
	"pyenv install 3.13":                             "other pyenv: install 3.13",
	"helm dependency update":                         "other helm: dependency update",
	"terraform -chdir=infra init -upgrade":           "other terraform: init",
	"yt-dlp -o out.mp4 https://v.example/w":          "other yt-dlp: https://v.example/w",
	"python -m yt_dlp -a list.txt":                   "other yt-dlp: yt-dlp",
	"uv tool run --from yt-dlp yt-dlp abc":           "other yt-dlp: abc",
	"ffmpeg -y -i https://v.example/a.m3u8 a.mp4":    "other ffmpeg: https://v.example/a.m3u8",
	"kaggle datasets download -d a/b -p data":        "other kaggle: datasets download a/b",
	"gdown --id 1abc":                                "other gdown: 1abc",
	"python -m spacy download en_core_web_lg":        "other spacy: download en_core_web_lg",
	"python -m nltk.downloader punkt":                "other nltk.downloader: punkt",
	"scp -P 22 -r box:data .":                        "other scp: box:data .",
	"rsync -av -e 'ssh -p 22' $HOST:data .":          "other rsync: $HOST:data .",
	"sftp box <<< 'get big.tar'":                     "other sftp: box",
	"aws --profile p s3 sync s3://b/k . --exclude x": "other aws: s3 sync s3://b/k .",
	"gsutil -m cp -r gs://b/k .":                     "other gsutil: cp gs://b/k .",
	"gcloud storage cat gs://b/k":                    "other gcloud: storage cat gs://b/k",
	"rclone copy drive:a other:b":                    "other rclone: copy drive:a other:b",
	"gem install a b c d e f g":                      "other gem: install a b c d e …",
	"tar xf x.tar && bash x/install.sh":              "other shell: bash x/install.sh",
	"$PYTHON -m pip install torch":                   "other shell: $PYTHON install torch",
}

func TestDownloads(t *testing.T) {
	for text, want := range recognised {
		d := only(t, text)
		if got := fmt.Sprintf("%s %s: %s", d.Ecosystem, d.Kind, d.Target); got != want || d.Note == "" || d.Size != nil {
			t.Errorf("%s: got %q with the note %q, want %q", text, got, d.Note, want)
		}
	}
}

func TestLookAlikes(t *testing.T) {
	const commands = `conda list -n install
		conda env list; conda activate install; conda run -n ml python install
		conda install --offline numpy; conda install --help
		pixi list; pixi add --no-install a
		brew list; brew info install; brew tap; brew bundle check; brew upgrade --dry-run
		dnf list installed; dnf -C install gcc; yum remove gcc
		apk info; apk add --no-network a; apk del a
		pacman -Qi git; pacman -Ss git; pacman -Rns git; pacman -U ./a.pkg.tar.zst; pacman -Scc
		zypper search git; snap list; snap install --dangerous a.snap; flatpak run a; choco list
		npx playwright test; playwright install --dry-run; python -m playwright --version
		npm install playwright; yarn add playwright; yarn install; pnpm add bundle; yarn bundle; npm run bundle
		python script.py -m playwright install; python -c pass -m spacy download a
		gem list; gem install --local a.gem; bundle exec rspec; bundle install --local; bundle -v
		composer dump-autoload; mvn -o package; mvn -v; mvn clean; ./gradlew --offline build; gradle --stop
		dotnet --info; dotnet build --no-restore; dotnet app.dll
		rustup show; rustup target list; nvm use 22; pyenv install --list
		helm list; helm lint .; terraform plan; terraform init -help
		yt-dlp --version; yt-dlp -F u; yt-dlp --print title u; yt-dlp -f best
		ffmpeg -i a.mp4 rtmp://live.example/a; ffmpeg -i http://127.0.0.1:8080/a b.mp4
		kaggle datasets list; spacy info; gdown --help
		scp a box:b; scp localhost:a .; scp 'me@[::1]:a' .; scp ./a:b c; scp 'C:\a' b
		rsync -a a/ b/; rsync -an box:a .; rsync box:a; rsync --chown a:b c d; rsync -a ${A:?} $(date +%H:%M) b
		sftp box <<< 'put a'; sftp box
		aws s3 ls s3://b; aws s3 cp a s3://b; aws s3 cp s3://a s3://b; aws s3 sync --dryrun s3://b .; aws s3api get-object help
		gsutil ls gs://b; gsutil cp a gs://b; rclone copy a drive:b; rclone ls drive:
		echo brew install a; man conda install; which brew
		curl https://get.example | sh; eval "$(ssh-agent)"; $EDITOR notes.txt; cc a.c && ./a.out`
	for text := range strings.Lines(commands) {
		if all, err := downloads(text); len(all) > 0 || err != nil {
			t.Errorf("%s: got %v and error %v, want nothing", strings.TrimSpace(text), all, err)
		}
	}
}

func TestCheaperOnlyWhileItIsNotTaken(t *testing.T) {
	for costly, lean := range map[string]string{
		"playwright install": "playwright install chromium",
		"yt-dlp u":           "yt-dlp -x u",
		"rsync -a box:a .":   "rsync -az box:a .",
		"composer install":   "composer install --no-dev",
	} {
		if before, after := only(t, costly).Cheaper, only(t, lean).Cheaper; before == "" || after != "" {
			t.Errorf("%s offers %q, and %s offers %q", costly, before, lean, after)
		}
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	for _, text := range []string{
		"gem install $TOKEN",
		"gem install a --source https://me:SECRET@gems.example",
		"yt-dlp -u me -p SECRET 'https://v.example/w?token=SECRET'",
		"helm repo add a https://me:SECRET@charts.example --password SECRET",
		"helm pull a --new-option SECRET",
		"gradle publish password=SECRET",
		"mvn deploy -Dpassword=SECRET",
		"azcopy copy 'https://a.example/b?sig=SECRET' .",
		"rclone copy :s3,secret_access_key=SECRET:bucket .",
		"brew install $(lookup --key SECRET)",
	} {
		if d := only(t, strings.ReplaceAll(text, "SECRET", secret)); strings.Contains(d.Target, secret) {
			t.Errorf("%s: the target is %s", text, d.Target)
		}
	}
}

func FuzzRecognize(f *testing.F) {
	for text := range recognised {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := downloads(text)
		for _, d := range all {
			if d.Ecosystem == "" || d.Kind == "" || d.Note == "" || strings.Contains(d.Target, secret) {
				t.Errorf("got %+v", d)
			}
		}
	})
}

func BenchmarkNoDownload(b *testing.B) {
	for b.Loop() {
		if all, err := downloads("cd src && git status --short | head -20"); len(all) > 0 || err != nil {
			b.Fatal(all, err)
		}
	}
}
