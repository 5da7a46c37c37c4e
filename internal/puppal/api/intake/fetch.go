package intake

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/rest"
	"satchel/internal/puppal/photo"
	"satchel/internal/safehttp"
	"satchel/internal/version"
)

// The limits on a photo_url.
const (
	FetchTimeout = 20 * time.Second
	MaxURL       = 8000
)

// A Fetcher gets photos from addresses that callers name.
// An address may be signed, so no error or log repeats one.
type Fetcher struct {
	// Guarded contacts only public addresses.
	Guarded *safehttp.Client

	worker       *safehttp.Client
	workerScheme string
}

// Trusting returns a fetcher that also reaches one origin, wherever it is.
func (f Fetcher) Trusting(origin *url.URL) Fetcher {
	f.worker, f.workerScheme = safehttp.New(safehttp.Config{}), origin.Scheme
	f.worker.Trust(origin)
	return f
}

func (f Fetcher) fetch(ctx context.Context, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, FetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || len(address) > MaxURL || req.URL.Scheme != "http" && req.URL.Scheme != "https" || req.URL.Hostname() == "" || req.URL.User != nil {
		return nil, puppal.Invalid.Refuse("photo_url", "This is not an address that PupPal fetches. Send an http or https URL of up to %d characters, with no user name.",
			"PupPal 无法获取这个地址。请发送不含用户名、不超过 %d 个字符的 http 或 https 地址。", MaxURL)
	}
	req.Header.Set("Accept", "image/*")
	req.Header.Set("User-Agent", "PupPal/"+version.Number)
	client := f.Guarded
	if f.worker != nil && f.worker.Trusts(req.URL) && req.URL.Scheme == f.workerScheme {
		client = f.worker
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, unreachable(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, unwilling(resp.StatusCode)
	}
	if resp.ContentLength > photo.MaxBytes {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, photo.MaxBytes+1))
	switch {
	case err != nil:
		return nil, unreachable(err)
	case len(data) > photo.MaxBytes:
		return nil, errTooLarge
	case len(data) == 0:
		return nil, puppal.Invalid.Refuse("photo_url", "The file there is empty. Send this again once it is uploaded.", "该地址的文件是空的。请在上传完成后重新发送。")
	}
	return data, nil
}

var errTooLarge = puppal.TooLarge.Refuse("photo_url", "The file there is over the limit of %d MB. Send a smaller copy.", "该文件超过了 %d MB 的上限。请缩小后再试。", photo.MaxBytes>>20)

func unreachable(err error) error {
	if _, private := errors.AsType[*safehttp.PrivateError](err); private {
		return puppal.Invalid.Refuse("photo_url", "This leads to an address that is not public, so it was not contacted. "+
			"Send the photo itself or a public URL; the home household's webhooks also trust the origin of PUPPAL_WORKER_URL.",
			"该地址不是公网地址，因此没有访问。请直接发送照片或使用公网地址；主家庭的 webhook 也信任 PUPPAL_WORKER_URL 的来源。")
	}
	return rest.WithStatus(http.StatusBadGateway, puppal.Invalid.Refuse("photo_url",
		"The photo's server could not be reached, or did not send it whole within %d seconds. Check the address, and send this again.",
		"无法连接照片所在的服务器，或未能在 %d 秒内完整获取。请核对地址后重新发送。", int(FetchTimeout.Seconds())))
}

// unwilling tells a server's passing trouble, which is worth a retry, from a wrong address.
func unwilling(status int) error {
	refusal := puppal.Invalid.Refuse("photo_url", "The photo's server answered HTTP %d. Check that the address serves the photo, and send this again.",
		"照片所在的服务器返回了 HTTP %d。请确认该地址可以获取照片后重新发送。", status)
	if status >= 500 || status == http.StatusTooManyRequests {
		return rest.WithStatus(http.StatusBadGateway, refusal)
	}
	return refusal
}
