package scan

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

const stdinPath = "-"

// An input is a file or a stream to audit, or a path that leads to neither.
type input struct {
	path   string
	size   int64
	stream bool // it can be read only once, and its size is unknown
	err    error
}

// walk yields the inputs that paths name, with a folder's files in order of
// name. It follows links. Within folders it leaves out only output, if not nil.
func walk(paths []string, output fs.FileInfo) iter.Seq[input] {
	return func(yield func(input) bool) {
		w := walker{output, yield}
		for _, path := range paths {
			if !w.visit(path, nil) {
				return
			}
		}
	}
}

type walker struct {
	output fs.FileInfo
	yield  func(input) bool
}

func (w walker) visit(path string, parents []fs.FileInfo) bool {
	named := len(parents) == 0
	if named && path == stdinPath {
		return w.yield(input{path: path, stream: true})
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return w.yield(input{path: path, err: err})
	case info.IsDir():
		return w.visitFolder(path, info, parents)
	case w.output != nil && os.SameFile(info, w.output):
		return !named || w.yield(input{path: path, err: errors.New("the output is being written to this file")})
	case info.Mode().IsRegular():
		return w.yield(input{path: path, size: info.Size()})
	case named:
		return w.yield(input{path: path, stream: true})
	}
	return w.yield(input{path: path, err: errors.New("not a regular file")})
}

func (w walker) visitFolder(path string, info fs.FileInfo, parents []fs.FileInfo) bool {
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return true // a link back to a folder that is being scanned
	}
	entries, err := os.ReadDir(path)
	if err != nil && !w.yield(input{path: path, err: err}) {
		return false
	}
	parents = append(parents, info)
	for _, entry := range entries {
		if !w.visit(childPath(path, entry.Name()), parents) {
			return false
		}
	}
	return true
}

// childPath keeps the folder as it was typed: cleaning link/.. would name another one.
func childPath(folder, name string) string {
	if os.IsPathSeparator(folder[len(folder)-1]) {
		return folder + name
	}
	return folder + string(filepath.Separator) + name
}

// regularFile describes the file that w writes to, or returns nil.
func regularFile(w io.Writer) fs.FileInfo {
	if f, ok := w.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return info
		}
	}
	return nil
}
