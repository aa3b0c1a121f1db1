package objects

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/moderation/moderation/pipeline"
)

const (
	s3Connections = 128
	s3Tries       = 3                // jobs have retries of their own
	s3Silence     = 15 * time.Second // after which a server that has a whole request is given up

	// A server may send nothing until a copy is done, and that may be of a video.
	s3CopySilence = 5 * time.Minute
)

// S3 keeps objects in a bucket of MinIO or any other S3 server. The keys under
// "public/" carry the headers that a CDN needs, and may be opened to everyone.
type S3 struct {
	client, copier *minio.Client
	bucket, prefix string
}

// OpenS3 connects to http(s)://KEY:SECRET@HOST/BUCKET[/PREFIX][?region=NAME], and
// creates the bucket if there is none. Without a key it takes the credentials in
// the AWS_ or MINIO_ variables. No error repeats the secret.
func OpenS3(ctx context.Context, address string) (*S3, error) {
	s, err := ConnectS3(address)
	if err != nil {
		return nil, err
	}
	if err := s.ensureBucket(ctx); err != nil {
		return nil, fmt.Errorf("bucket %s at %s: %w", s.bucket, s.client.EndpointURL().Host, err)
	}
	return s, nil
}

// ConnectS3 is [OpenS3] for a bucket that is someone else's: it makes no request.
func ConnectS3(address string) (*S3, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") == "" ||
		strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, errors.New("the bucket is not given as https://KEY:SECRET@HOST/BUCKET, with any / ? # % in the secret percent-encoded")
	}
	s := &S3{}
	s.bucket, s.prefix, _ = strings.Cut(strings.Trim(u.Path, "/"), "/")
	if s.client, err = newClient(u, s3Silence); err == nil {
		s.copier, err = newClient(u, s3CopySilence)
	}
	if err != nil {
		return nil, fmt.Errorf("bucket %s at %s: %w", s.bucket, u.Host, err)
	}
	return s, nil
}

func newClient(u *url.URL, silence time.Duration) (*minio.Client, error) {
	secure := u.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.MaxIdleConnsPerHost, transport.ResponseHeaderTimeout = s3Connections, silence
	creds := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.EnvMinio{}})
	if secret, ok := u.User.Password(); ok {
		creds = credentials.NewStaticV4(u.User.Username(), secret, "")
	}
	return minio.New(u.Host, &minio.Options{
		Creds: creds, Secure: secure, Transport: transport, Region: u.Query().Get("region"), MaxRetries: s3Tries,
	})
}

func (s *S3) ensureBucket(ctx context.Context) error {
	exists, err := s.client.BucketExists(ctx, s.bucket)
	if err != nil || exists {
		return err
	}
	if err = s.client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{}); response(err).Code == minio.BucketAlreadyOwnedByYou {
		return nil // another node was quicker
	}
	return err
}

func (s *S3) name(key string) string { return path.Join(s.prefix, key) }

func cacheControl(key string) string {
	if strings.HasPrefix(key, "public/") {
		return pipeline.CacheControl
	}
	return "private, no-store"
}

// Put streams content from its start.
func (s *S3) Put(ctx context.Context, key string, content io.ReadSeeker, contentType string) error {
	size, err := content.Seek(0, io.SeekEnd) // told no size, the client would allocate 528 MiB
	if err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	// One request takes up to 5 GiB, and leaves no parts behind if the node dies.
	_, err = s.client.PutObject(ctx, s.bucket, s.name(key), content, size, minio.PutObjectOptions{
		ContentType: contentType, CacheControl: cacheControl(key), DisableMultipart: true,
		SendContentMd5: true, DisableContentSha256: true, // one signed digest is cheaper than signing chunk by chunk
	})
	return describe("put", key, err)
}

// Copy copies within the server.
func (s *S3) Copy(ctx context.Context, from, to, contentType string) error {
	_, err := s.copier.CopyObject(ctx, minio.CopyDestOptions{
		Bucket: s.bucket, Object: s.name(to), ReplaceMetadata: true,
		UserMetadata: map[string]string{"Content-Type": contentType, "Cache-Control": cacheControl(to)},
	}, minio.CopySrcOptions{Bucket: s.bucket, Object: s.name(from)})
	return describe("copy", from, err)
}

// Open returns a stream that lasts as long as ctx.
func (s *S3) Open(ctx context.Context, key string) (io.ReadSeekCloser, error) {
	object, err := s.client.GetObject(ctx, s.bucket, s.name(key), minio.GetObjectOptions{})
	if err != nil {
		return nil, describe("open", key, err)
	}
	if _, err := object.Stat(); err != nil { // GetObject has asked nothing yet
		object.Close()
		return nil, describe("open", key, err)
	}
	return object, nil
}

// Delete removes an object, if it is there.
func (s *S3) Delete(ctx context.Context, key string) error {
	return describe("delete", key, s.client.RemoveObject(ctx, s.bucket, s.name(key), minio.RemoveObjectOptions{}))
}

func response(err error) minio.ErrorResponse {
	r, _ := errors.AsType[minio.ErrorResponse](err)
	return r
}

func describe(op, key string, err error) error {
	if err == nil {
		return nil
	}
	if r := response(err); r.StatusCode == http.StatusNotFound && r.Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	return &fs.PathError{Op: op, Path: key, Err: err}
}
