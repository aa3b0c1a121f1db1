package pipeline

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline/internal/scrub"
)

const supportedMedia = "use JPEG, PNG, GIF, WebP or BMP, or MP4, MOV, WebM, MKV, AVI, FLV, WMV, MPEG or Ogg video"

// Upload keeps a picture or a video for a [Submission] to name. Its metadata is
// removed first, so the bytes that are audited are the bytes that are published.
// The file stays private until an item that has it is published, and is deleted
// if none has named it after 7 days.
func (p *Pipeline) Upload(ctx context.Context, content io.Reader) (Media, error) {
	in := bufio.NewReaderSize(content, 64<<10)
	head, err := in.Peek(audit.SniffLen)
	if err != nil && !errors.Is(err, io.EOF) {
		return Media{}, err
	}
	if len(head) == 0 {
		return Media{}, invalid("the file is empty")
	}
	m := Media{ID: p.newID(), Type: audit.Sniff(head).MIME}
	if extensions[m.Type] == "" {
		return Media{}, fmt.Errorf("%w: the file is %s; %s", ErrUnsupported, m.Type, supportedMedia)
	}

	folder, err := os.MkdirTemp(p.config.TempDir, "upload-")
	if err != nil {
		return Media{}, err
	}
	defer os.RemoveAll(folder)
	received, clean := filepath.Join(folder, "received"), filepath.Join(folder, "clean")
	if err := receive(received, in, m); err != nil {
		return Media{}, err
	}
	if err := p.scrub(ctx, received, clean, m); err != nil {
		return Media{}, err
	}
	if err := p.store(ctx, clean, &m); err != nil {
		return Media{}, err
	}
	return m, nil
}

func receive(path string, content io.Reader, m Media) error {
	kind, limit := "picture", int64(MaxPictureBytes)
	if m.isVideo() {
		kind, limit = "video", MaxVideoBytes
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(content, limit+1))
	if size > limit {
		err = fmt.Errorf("%w: the limit for a %s is %d MiB", ErrTooLarge, kind, limit>>20)
	}
	return errors.Join(err, file.Close())
}

func (p *Pipeline) scrub(ctx context.Context, from, to string, m Media) error {
	slots := p.pictureSlots
	if m.isVideo() {
		slots = p.videoSlots
	}
	if err := slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer slots.Release(1)
	ctx, cancel := context.WithTimeout(ctx, p.config.JobTimeout)
	defer cancel()
	switch err := scrub.File(ctx, from, to, m.Type); {
	case errors.Is(err, scrub.ErrBroken):
		return invalid("%s: %w", m.Type, err)
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w: video needs ffmpeg, which is not on PATH; install it (apt install ffmpeg)", ErrUnavailable)
	default:
		return err
	}
}

// store keeps a file as the upload m, whose digest and size it fills in.
func (p *Pipeline) store(ctx context.Context, path string, m *Media) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha256.New()
	if m.Size, err = io.Copy(digest, file); err != nil {
		return err
	}
	m.SHA256 = hex.EncodeToString(digest.Sum(nil))
	var stored storedFile
	err = p.writer.write(ctx, func(tx *transaction) (err error) {
		stored, err = tx.addUpload(*m)
		return err
	})
	if err != nil {
		return err
	}
	// Even a file that other uploads share is written: theirs may not have arrived.
	if err = p.config.Objects.Put(ctx, stored.key(), io.NewSectionReader(file, 0, m.Size), m.Type); err != nil {
		// Should this fail too, the upload is cleaned as unused.
		_ = p.writer.write(context.WithoutCancel(ctx), func(tx *transaction) error { return tx.dropUpload(m.ID) })
	}
	return err
}
