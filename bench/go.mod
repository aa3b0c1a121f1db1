module github.com/moderation/moderation/bench

go 1.26.0

require github.com/moderation/moderation v0.0.0

require github.com/coregx/ahocorasick v0.3.1

require (
	github.com/TwiN/go-away v1.8.1
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/moderation/moderation => ../
