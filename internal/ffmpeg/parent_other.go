//go:build !linux

package ffmpeg

import "syscall"

// Only Linux signals a parent's death. Elsewhere an orphaned ffmpeg ends when
// it writes its next frame to the broken pipe.
func dieWithParent() *syscall.SysProcAttr { return nil }
