// Package ffmpeg runs ffmpeg and ffprobe on strangers' files.
package ffmpeg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
)

// A Fault is an error that lies in the file, not in the machine.
type Fault string

func (f Fault) Error() string { return string(f) }

// Faultf formats a Fault.
func Faultf(format string, args ...any) error { return Fault(fmt.Sprintf(format, args...)) }

// MaxPixels is the size of the largest frame that is decoded.
const MaxPixels = 8192 * 4352

// ErrLargeFrame is the Fault for a frame past the limit that [Input] was given.
const ErrLargeFrame = Fault("a frame is too large: the limit is 8192 by 4352 pixels, and four times the track's first frame")

// Input returns the arguments that open path and nothing else. The "file:"
// prefix keeps a name from being taken for an option or a URL, and none of
// these demuxers follows references, as playlists and concat scripts do.
func Input(path string, maxPixels int) []string {
	return []string{
		"-loglevel", "error",
		"-protocol_whitelist", "file",
		"-format_whitelist", "mov,matroska,avi,flv,asf,mpeg,mpegts,ogg",
		"-max_pixels", fmt.Sprint(maxPixels),
		"-i", "file:" + path,
	}
}

// Run gives a program's output to consume. ffmpeg conceals damage and carries
// on, often to exit status 0, so whatever it logs as an error is a Fault.
func Run(ctx context.Context, program string, args []string, consume func(*bufio.Reader) error) error {
	// The signal for a parent's death comes when the thread that started the
	// child ends. Holding the thread keeps other goroutines from ending it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	running, stop := context.WithCancel(ctx)
	defer stop()
	log := complaint{stop: stop}
	cmd := exec.CommandContext(running, program, args...)
	cmd.SysProcAttr = dieWithParent()
	cmd.Stderr = &log
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("video needs %s; install it (apt install ffmpeg): %w", program, exec.ErrNotFound)
	} else if err != nil {
		return err
	}
	consumeErr := consume(bufio.NewReader(stdout))
	ended := errors.Is(consumeErr, io.EOF) || errors.Is(consumeErr, io.ErrUnexpectedEOF)
	if consumeErr != nil && !ended {
		stop()
	}
	waitErr := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(log.text) > 0:
		return log.explain(program, args)
	case waitErr != nil && (consumeErr == nil || ended):
		return fmt.Errorf("%s: %w", program, waitErr)
	}
	return consumeErr
}

// A complaint keeps the first line that a program logs, and then stops it.
type complaint struct {
	text []byte
	stop func()
}

const maxComplaint = 4096

func (c *complaint) Write(p []byte) (int, error) {
	c.text = append(c.text, p[:min(len(p), maxComplaint-len(c.text))]...)
	if strings.Contains(string(c.text), "\n") {
		c.stop()
	}
	return len(p), nil
}

// logPrefix matches the addresses that ffmpeg puts before a message.
var logPrefix = regexp.MustCompile(`^(\[[^\]]* @ \w+\] *)+`)

// explain words the complaint for whoever sent the file, without our paths.
func (c *complaint) explain(program string, args []string) error {
	line := string(c.text)
	for _, arg := range args {
		if strings.HasPrefix(arg, "file:") {
			line = strings.ReplaceAll(strings.ReplaceAll(line, arg+": ", ""), arg, "the file")
		}
	}
	line, _, _ = strings.Cut(line, "\n")
	switch line = strings.TrimSpace(logPrefix.ReplaceAllString(line, "")); {
	case strings.HasSuffix(line, "No space left on device"), strings.HasSuffix(line, "quota exceeded"):
		return fmt.Errorf("%s: %w", program, syscall.ENOSPC)
	case strings.Contains(line, "not on whitelist"):
		return Fault("not a supported video; use MP4, MOV, WebM, MKV, AVI, FLV, WMV, MPEG or Ogg")
	case strings.Contains(line, "exceeds specified max pixel count"):
		return ErrLargeFrame
	}
	return Faultf("the video is broken or unsupported; %s says %q", program, line)
}
