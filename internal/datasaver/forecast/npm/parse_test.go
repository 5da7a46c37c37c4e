package npm

import (
	"testing"

	"satchel/internal/datasaver/command"
)

func TestRecognize(t *testing.T) {
	const project = "the project's packages"
	for text, want := range map[string]string{
		"npm install":                       project,
		"npm i 2>&1 | tail":                 project,
		"npm install .":                     project,
		"npm ci --omit dev --loglevel warn": project,
		"npm --prefix web install":          project,
		"npm audit fix --force":             project,
		"npm update":                        project,
		"npm install -ws --audit false":     project,
		"npm add -D typescript @types/node": "typescript @types/node",
		"sudo npm i -g pm2@5":               "pm2@5",
		"npm isntall -w app --tag next zod": "zod",
		"npm i --dry-run=false zod ./local": "zod ./local",
		"npm i old@npm:zod@3":               "old@npm:zod@3",
		"npm i user/repo#main":              "user/repo",
		"npm i $SECRET":                     "$SECRET",
		"npm exec -- tsc --help":            "tsc",
		"npm x --package=a --package b c":   "a b",
		"npm create vite@latest app -- -t":  "create-vite@latest",
		"npm init @acme":                    "@acme/create",
		"npm init @acme/app@2":              "@acme/create-app@2",
		"npx -y cowsay --help":              "cowsay",
		"npx -p typescript tsc -p .":        "typescript",
		"npx tsc -p tsconfig.json":          "tsc",
		"pnpm i --frozen-lockfile":          project,
		"pnpm -C web --filter app add zod":  "zod",
		"pnpm add -w -D vitest":             "vitest",
		"pnpm --package a dlx b --version":  "a",
		"pnpx degit user/repo":              "degit",
		"pnpm create astro --dry-run":       "create-astro",
		"yarn":                              project,
		"yarn --cwd web --frozen-lockfile":  project,
		"yarn workspaces focus app":         project,
		"yarn add --network-timeout 9 zod":  "zod",
		"yarn global add serve":             "serve",
		"yarn workspace app add zod":        "zod",
		"yarn dlx -p a b":                   "a",
		"bun install -p":                    project,
		"bun add -d zod":                    "zod",
		"bunx --bun vite build":             "vite",

		"npm i git+https://me:hunter2@example.test/a.git":    "git+https://example.test/a.git",
		"npm i a@https://example.test/a.tgz?token=hunter2":   "a@https://example.test/a.tgz?token=***",
		"npm i --registry https://u:hunter2@example.test/ a": "a",

		"npm": "", "npm -v": "", "npm run install": "", "npm test": "", "npm ls": "", "npm audit": "", "npm view zod": "",
		"npm install --help": "", "npm i --dry-run zod": "", "npm ci --offline": "", "npm i --package-lock-only": "",
		"npm i ./a.tgz ../b": "", "npm i a.tgz": "", "npm i -g .": "", "npm uninstall zod": "", "npm init -y": "",
		"npm init -w packages/a": "", "npm config set registry x": "", "npm exec tsc --help": "",
		"npx": "", "npx --no-install tsc": "", "npx --yes=false tsc": "", "npx --version": "", "npx -c 'tsc -b'": "", "npx ./tool": "",
		"pnpm": "", "pnpm exec tsc": "", "pnpm init": "", "pnpm build": "", "pnpm i --lockfile-only": "", "pnpm add lib@workspace:*": "",
		"yarn --version": "", "yarn build": "", "yarn workspace app test": "", "yarn global list": "", "yarn --offline": "",
		"bun": "", "bun run add": "", "bun index.ts": "", "echo npm install": "", "node install": "",
	} {
		var got string
		for _, download := range downloads(t, t.TempDir(), text) {
			got += download.Target
		}
		if got != want {
			t.Errorf("%s: downloads %q, want %q", text, got, want)
		}
	}
}

func FuzzRecognize(f *testing.F) {
	for _, text := range []string{"npm i -g a@1 @b/c", "npx -p a b", "yarn global workspace a add b", "pnpm create @a", "bunx ''"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		invocations, _ := command.Parse(text, command.Terminal{})
		for _, inv := range invocations {
			for _, download := range Ecosystem.Recognize(inv) {
				if download.Target == "" || download.Size == nil && download.Note == "" {
					t.Errorf("%q gives an incomplete download: %+v", text, download)
				}
			}
		}
	})
}

func BenchmarkRecognizeLookAlike(b *testing.B) {
	inv := command.Invocation{Program: "npm", Args: []command.Word{{Text: "--silent"}, {Text: "run"}, {Text: "build"}}}
	for b.Loop() {
		Ecosystem.Recognize(inv)
	}
}
