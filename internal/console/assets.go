package console

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"net/http"
	"slices"
	"time"
)

// assets are the files of static/, joined by type in order of name, so that a page needs two.
type assets struct {
	style, script, icon []byte
	version             string
}

func joinAssets() assets {
	a := assets{style: joinFiles("static/*.css"), script: joinFiles("static/*.js"), icon: joinFiles("static/icon.svg")}
	sum := sha256.Sum256(slices.Concat(a.style, a.script, a.icon))
	a.version = hex.EncodeToString(sum[:6])
	return a
}

func joinFiles(pattern string) (joined []byte) {
	names, _ := fs.Glob(files, pattern)
	for _, name := range names {
		content, _ := files.ReadFile(name)
		joined = append(joined, content...)
	}
	return joined
}

func (a assets) serve(w http.ResponseWriter, r *http.Request) {
	var content []byte
	switch r.PathValue("name") {
	case "console.css":
		content = a.style
	case "console.js":
		content = a.script
	case "icon.svg":
		content = a.icon
	default:
		http.NotFound(w, r)
		return
	}
	if r.URL.RawQuery == a.version { // during an upgrade, another node may have made the page
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeContent(w, r, r.PathValue("name"), time.Time{}, bytes.NewReader(content))
}
