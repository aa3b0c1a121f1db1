package ffmpeg

import "syscall"

// dieWithParent also takes the child out of the reach of Ctrl-C, which is for
// the parent to act on.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
