module github.com/moderation/moderation/bench

go 1.26.0

require github.com/moderation/moderation v0.0.0

require github.com/coregx/ahocorasick v0.3.1

require (
	github.com/aymerick/douceur v0.2.0 // indirect
	github.com/cloudflare/ahocorasick v0.0.0-20240916140611-054963ec9396 // indirect
	github.com/disintegration/imaging v1.6.2 // indirect
	github.com/gabriel-vasile/mimetype v1.4.17 // indirect
	github.com/gorilla/css v1.0.1 // indirect
	github.com/makiuchi-d/gozxing v0.1.1 // indirect
	github.com/microcosm-cc/bluemonday v1.0.27 // indirect
	github.com/segmentio/asm v1.2.1 // indirect
	github.com/yuin/goldmark v1.8.7 // indirect
	golang.org/x/image v0.48.0 // indirect
	golang.org/x/net v0.65.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/xerrors v0.0.0-20200804184101-5ec99f83aff1 // indirect
	mvdan.cc/xurls/v2 v2.7.0 // indirect
)

require (
	github.com/TwiN/go-away v1.8.1
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/moderation/moderation => ../
