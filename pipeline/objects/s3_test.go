package objects

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/moderation/moderation/internal/testserver"
)

func TestS3(t *testing.T) {
	ctx, url := t.Context(), testserver.MinIO(t).URL
	for _, secret := range []string{"wrong-hush", "12/hush", "hush%zz", "1?hush"} {
		if _, err := OpenS3(ctx, strings.Replace(url, testserver.MinIOSecret, secret, 1)); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("with the secret %s: %v", secret, err)
		}
	}
	s, err := OpenS3(ctx, url+"-new/some/prefix/")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(s.Put(ctx, "media/a", strings.NewReader("0123"), "image/png"), s.Copy(ctx, "media/a", "public/a", "image/apng")); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"media/a": "image/png; private, no-store", "public/a": "image/apng; " + cacheControl("public/")} {
		info, err := s.client.StatObject(ctx, s.bucket, "some/prefix/"+key, minio.StatObjectOptions{})
		if got := info.ContentType + "; " + info.Metadata.Get("Cache-Control"); err != nil || got != want {
			t.Errorf("%s has %q, want %q: %v", key, got, want, err)
		}
	}

	object, err := s.Open(ctx, "public/a")
	if err != nil {
		t.Fatal(err)
	}
	defer object.Close()
	_, err = object.Seek(2, io.SeekStart)
	if rest, _ := io.ReadAll(object); err != nil || string(rest) != "23" {
		t.Errorf("read %q after a seek: %v", rest, err)
	}
	if err := errors.Join(s.Delete(ctx, "public/a"), s.Delete(ctx, "public/a")); err != nil {
		t.Error(err)
	}
	if _, err := s.Open(ctx, "public/a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("opening what was deleted: %v", err)
	}
}
