package git

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"satchel/internal/datasaver/lookup"
)

const publicHost = "github.com"

// gitHub is the REST API of a GitHub server.
type gitHub struct {
	session *lookup.Session
	base    string
}

// gitHubAPI returns the API for a host, if it is GitHub's or the user's
// environment says that it runs GitHub: by GITHUB_SERVER_URL with
// GITHUB_API_URL, as in Actions, or by GH_HOST, as for gh.
func gitHubAPI(s *lookup.Session, host string) (gitHub, bool) {
	if host == "www."+publicHost || host == "ssh."+publicHost {
		host = publicHost
	}
	server, _ := parseRemote(cmp.Or(s.Getenv("GITHUB_SERVER_URL"), "https://"+publicHost))
	base := strings.TrimRight(s.Getenv("GITHUB_API_URL"), "/")
	switch {
	case base != "" && host == server.host:
	case host == publicHost:
		return gitHub{s, "https://api." + publicHost}, true
	case host == "" || !strings.EqualFold(host, s.Getenv("GH_HOST")):
		return gitHub{}, false
	case strings.HasSuffix(host, ".ghe.com"):
		base = "https://api." + host
	default:
		base = "https://" + host + "/api/v3"
	}
	s.Trust(base)
	return gitHub{s, base}, true
}

// repositorySize returns the size of OWNER/NAME, which GitHub gives in
// kilobytes and works out hourly.
func (g gitHub) repositorySize(ctx context.Context, repository string) (int64, error) {
	var answer struct {
		Size uint32 `json:"size"`
	}
	if err := g.get(ctx, repository, "", &answer); err != nil {
		return 0, err
	}
	if answer.Size == 0 {
		return 0, errors.New("GitHub gives no size for it, as for any new repository")
	}
	return int64(answer.Size) << 10, nil
}

type asset struct {
	Name string `json:"name"`
	Size uint64 `json:"size"`
}

// maxAsset is far above GitHub's limit of 2 GiB.
const maxAsset = 1 << 40

// releaseAssets returns the files of a tag's release, or of the latest if tag is empty.
func (g gitHub) releaseAssets(ctx context.Context, repository, tag string) ([]asset, error) {
	resource := "/releases/latest"
	if tag != "" {
		resource = "/releases/tags/" + url.PathEscape(tag)
	}
	var answer struct {
		Assets []asset `json:"assets"`
	}
	if err := g.get(ctx, repository, resource, &answer); err != nil {
		return nil, err
	}
	for _, a := range answer.Assets {
		if a.Size > maxAsset {
			return nil, errOddAnswer
		}
	}
	return answer.Assets, nil
}

var errOddAnswer = errors.New("GitHub's answer could not be read")

func (g gitHub) get(ctx context.Context, repository, resource string, answer any) error {
	owner, name, _ := strings.Cut(repository, "/")
	if !isName(owner) || !isName(name) {
		return errors.New("the address does not name a repository as OWNER/NAME")
	}
	resp, err := g.session.Get(ctx, lookup.Request{
		URL:    g.base + "/repos/" + repository + resource,
		Header: http.Header{"Accept": {"application/vnd.github+json"}},
		Keep:   lookup.Briefly,
	})
	if status, ok := errors.AsType[*lookup.StatusError](err); ok && status.Status == http.StatusNotFound {
		return fmt.Errorf("%w, as it also does for a private repository", err)
	}
	if err != nil {
		return err
	}
	if json.Unmarshal(resp.Body, answer) != nil {
		return errOddAnswer
	}
	return nil
}

// isName reports whether text can be an owner's or repository's name, and so
// cannot steer a request to another resource.
func isName(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(text, ".") != "" && strings.Trim(text, allowed) == ""
}
