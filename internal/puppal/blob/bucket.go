package blob

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	amazon = "s3.amazonaws.com"
	// requestLimit bounds one call on one key, with its retries.
	requestLimit = 2 * time.Minute
	attempts     = 3
)

// A bucket keeps each blob in an object whose name is prefix and the key.
type bucket struct {
	client       *minio.Client
	name, prefix string
}

// An address is an s3:// location taken apart.
type address struct {
	bucket, prefix, host, region string
	secure                       bool
}

// parseAddress quotes no more of a location than it has found harmless.
func parseAddress(location string, getenv func(string) string) (address, error) {
	const form = "write it as s3://bucket/prefix?endpoint=https://host:port&region=name"
	u, err := url.Parse(location)
	if strings.Contains(location, "@") {
		return address{}, errors.New("the S3 address must not hold credentials; put them in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if err != nil || u.Host == "" || u.Port() != "" {
		return address{}, errors.New("the S3 address does not start with a bucket; " + form)
	}
	query, err := url.ParseQuery(u.RawQuery)
	for name := range query {
		if name != "endpoint" && name != "region" {
			return address{}, fmt.Errorf("the S3 address has the unknown setting %q; %s", name, form)
		}
	}
	endpoint := cmp.Or(query.Get("endpoint"), getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL"), amazon)
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	server, badServer := url.Parse(endpoint)
	if err != nil || badServer != nil || server.Host == "" || server.User != nil || strings.Trim(server.Path, "/") != "" || server.Scheme != "http" && server.Scheme != "https" {
		return address{}, errors.New("the S3 endpoint is not a server's address; " + form)
	}
	a := address{
		bucket: u.Host, prefix: strings.Trim(u.Path, "/"), host: server.Host, secure: server.Scheme == "https",
		region: cmp.Or(query.Get("region"), getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION")),
	}
	if a.prefix != "" {
		a.prefix += "/"
	}
	return a, nil
}

// providers lists where credentials are looked for. Only Amazon's own service
// takes a machine's role, so only for it is the metadata service asked.
func (a address) providers(getenv func(string) string) []credentials.Provider {
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if strings.HasSuffix(a.host, ".amazonaws.com") && !strings.EqualFold(getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		providers = append(providers, &credentials.IAM{Client: &http.Client{Timeout: 5 * time.Second}})
	}
	return providers
}

func openBucket(ctx context.Context, location string) (Store, error) {
	a, err := parseAddress(location, os.Getenv)
	if err != nil {
		return nil, err
	}
	client, err := minio.New(a.host, &minio.Options{
		Creds: credentials.NewChainCredentials(a.providers(os.Getenv)), Secure: a.secure, Region: a.region, MaxRetries: attempts,
	})
	if err != nil {
		return nil, fmt.Errorf("the S3 endpoint cannot be used: %w", err)
	}
	b := bucket{client: client, name: a.bucket, prefix: a.prefix}
	if err := b.Ping(ctx); err != nil {
		return nil, err
	}
	return b, nil
}

func (b bucket) Put(ctx context.Context, key string, data []byte) error {
	return b.call(ctx, "storing", key, func(ctx context.Context, object string) error {
		// MinIO denies a write whose folder a Delete has just emptied and taken away.
		for attempt := 1; ; attempt++ {
			// One request with a digest: the server keeps all of it or nothing.
			_, err := b.client.PutObject(ctx, b.name, object, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{
				ContentType: http.DetectContentType(data), DisableMultipart: true, SendContentMd5: true, DisableContentSha256: true,
			})
			if attempt == 4 || minio.ToErrorResponse(err).Code != "AccessDenied" {
				return err
			}
		}
	})
}

func (b bucket) Get(ctx context.Context, key string) (data []byte, err error) {
	err = b.call(ctx, "reading", key, func(ctx context.Context, object string) error {
		body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, object, minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer body.Close()
		data, err = io.ReadAll(body)
		return err
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

func (b bucket) Delete(ctx context.Context, key string) error {
	err := b.call(ctx, "deleting", key, func(ctx context.Context, object string) error {
		return b.client.RemoveObject(ctx, b.name, object, minio.RemoveObjectOptions{})
	})
	if errors.Is(err, fs.ErrNotExist) { // Google's service says so; Amazon's does not
		return nil
	}
	return err
}

func (b bucket) call(ctx context.Context, doing, key string, do func(ctx context.Context, object string) error) error {
	if err := admit(ctx, key); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	return b.explain(doing+" "+key+" in", do(ctx, b.prefix+key))
}

func (b bucket) Keys(ctx context.Context, prefix string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + prefix, Recursive: true}) {
			if object.Err != nil {
				yield("", b.explain("listing", object.Err))
				return
			}
			if key := strings.TrimPrefix(object.Key, b.prefix); validKey(key) && !yield(key, nil) {
				return
			}
		}
		if err := ctx.Err(); err != nil { // the listing ends in silence
			yield("", err)
		}
	}
}

// Ping lists, because a policy may allow nothing outside the prefix, and
// because the answer to HEAD would not say what is wrong.
func (b bucket) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix, MaxKeys: 1}) {
		return b.explain("reaching", object.Err)
	}
	return b.explain("reaching", ctx.Err())
}

// explain gives the server's errors their meaning. A message about credentials
// may quote them, so only its code is kept.
func (b bucket) explain(doing string, err error) error {
	if err == nil {
		return nil
	}
	switch answer, _ := errors.AsType[minio.ErrorResponse](err); {
	case answer.Code == minio.NoSuchKey:
		err = fs.ErrNotExist
	case answer.Code == minio.NoSuchBucket:
		err = errors.New("there is no such bucket; create it, or correct the address")
	case answer.StatusCode == http.StatusInsufficientStorage, strings.HasSuffix(answer.Code, "QuotaExceeded"):
		err = fmt.Errorf("%w (%s)", ErrFull, answer.Code)
	case answer.StatusCode == http.StatusForbidden, answer.StatusCode == http.StatusUnauthorized,
		strings.HasPrefix(answer.Code, "Authorization"), strings.HasSuffix(answer.Code, "Token"):
		err = fmt.Errorf("access was refused (%s); check the region, and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or the AWS credentials file", answer.Code)
	}
	return fmt.Errorf("%s the bucket %s at %s: %w", doing, b.name, b.client.EndpointURL().Host, err)
}
