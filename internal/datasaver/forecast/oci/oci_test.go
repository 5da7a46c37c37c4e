package oci

import (
	"strings"
	"testing"
)

func TestRecognize(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	// A target ends in ? if its size cannot be known.
	for text, want := range map[string]string{
		`docker pull ubuntu`: "ubuntu",
		`docker pull --platform linux/arm64 -q ubuntu:24.04`:            "ubuntu:24.04",
		`docker pull ubuntu --platform linux/arm64`:                     "ubuntu",
		`docker image pull images.example/team/app@` + digest:           "images.example/team/app",
		`sudo docker -H ssh://box --log-level warn --tls pull redis`:    "redis",
		`docker --context prod container create --name db postgres`:     "postgres",
		`docker run --rm -it ubuntu bash`:                               "ubuntu",
		`docker run -d -p 80:80 -v "$PWD":/app -e A=$SECRET nginx`:      "nginx",
		`docker run -itv /a:/b --gpus all --shm-size 1g pytorch/torch`:  "pytorch/torch",
		`docker run -h box --entrypoint sh --new-option x alpine -c ls`: "alpine",
		`docker run --rm=true --network=host --init alpine --help`:      "alpine",
		`docker run --pull always -- alpine`:                            "alpine",
		`docker run python:3.13 pip install --dry-run torch`:            "python:3.13",
		`podman pull docker://images.example/app alpine`:                "images.example/app, alpine",
		`podman --root /x run --replace --userns keep-id fedora`:        "fedora",
		`nerdctl -n k8s.io pull --unpack false alpine`:                  "alpine",
		`docker pull $SECRET/app`:                                       "$SECRET/app",
		`docker pull me:hunter2@images.example/app`:                     "images.example/app",
		`docker pull -a ubuntu`:                                         "ubuntu?",
		`docker compose up -d`:                                          "compose up",
		`docker compose -f a.yml --profile x up --scale web=2 -t 5 web`: "compose up web",
		`docker-compose -p demo pull db cache`:                          "compose pull db cache",
		`podman-compose run --rm -e A=1 web pytest -h`:                  "compose run web",
		`nerdctl compose create`:                                        "compose create",
		`docker compose build web`:                                      "compose build?",
		`docker build -t app .`:                                         "build?",
		`docker buildx --builder b build --platform linux/arm64 .`:      "build?",
		`docker buildx bake`:                                            "build?",
		`podman image build .`:                                          "build?",
		`docker model pull ai/small`:                                    "model?",

		`docker`:                             "",
		`docker --version`:                   "",
		`docker --help pull x`:               "",
		`docker pull`:                        "",
		`docker pull --help ubuntu`:          "",
		`docker run --help`:                  "",
		`docker run --pull=never app`:        "",
		`docker run ` + digest:               "",
		`docker ps -a`:                       "",
		`docker images pull`:                 "",
		`docker image ls`:                    "",
		`docker exec web ls`:                 "",
		`docker start web`:                   "",
		`docker push team/app`:               "",
		`docker load -i app.tar`:             "",
		`docker volume create data`:          "",
		`docker network create net`:          "",
		`docker buildx create --use`:         "",
		`docker buildx bake --print`:         "",
		`docker build --help`:                "",
		`docker compose down`:                "",
		`docker compose logs -f up`:          "",
		`docker compose --dry-run up`:        "",
		`docker compose up --dry-run`:        "",
		`podman pull oci-archive:app.tar`:    "",
		`podman run --rootfs /srv/root sh`:   "",
		`git commit -m "docker pull ubuntu"`: "",
	} {
		var got []string
		for _, d := range downloads(t, "/", text) {
			if d.Size == nil && d.Note != "" {
				d.Target += "?"
			}
			got = append(got, d.Target)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: targets %q, want %q", text, got, want)
		}
	}
}

func TestParseReference(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	for image, want := range map[string]reference{
		"ubuntu":                      {dockerHub, "library/ubuntu", "latest", ""},
		"docker.io/ubuntu:24.04":      {dockerHub, "library/ubuntu", "24.04", ""},
		"team/app:v1@" + digest:       {dockerHub, "team/app", "v1", digest},
		"localhost/app":               {"localhost", "app", "latest", ""},
		"images.example:5000/a/b/c:1": {"images.example:5000", "a/b/c", "1", ""},
		"[::1]:5000/app":              {"[::1]:5000", "app", "latest", ""},

		"": {}, "Ubuntu": {}, "app:": {}, "-app": {}, "a/../b": {}, "app@sha256:ab": {}, "https://images.example/app": {}, "a.b?c/app": {},
	} {
		if got, err := parseReference(image); got != want || (err != nil) != (want == reference{}) {
			t.Errorf("%q: %+v, %v; want %+v", image, got, err, want)
		}
	}
}

// FuzzParseReference checks that no name can pass for an option or bend an address.
func FuzzParseReference(f *testing.F) {
	f.Add("images.example:5000/a/b:1@sha256:" + strings.Repeat("ab", 32))
	f.Fuzz(func(t *testing.T, image string) {
		ref, err := parseReference(image)
		if err != nil {
			return
		}
		if image[0] == '-' || strings.ContainsAny(ref.host+ref.repository+ref.tag, "@?#%\\ \n") || strings.Contains(ref.repository, "..") {
			t.Errorf("%q is accepted as %+v", image, ref)
		}
	})
}

func TestSlimmer(t *testing.T) {
	for image, want := range map[string]string{
		"python":           "python:slim",
		"python:3.13":      "python:3.13-slim",
		"postgres:17":      "postgres:17-alpine",
		"python:3.13-slim": "",
		"team/python":      "",
		"ubuntu":           "",
	} {
		if got, _, _ := strings.Cut(slimmer(must(parseReference(image))), " "); got != want {
			t.Errorf("%s: %q, want %q", image, got, want)
		}
	}
}
