module github.com/moderation/moderation/bench

go 1.26.0

require github.com/moderation/moderation v0.0.0

require github.com/coregx/ahocorasick v0.3.1

replace github.com/moderation/moderation => ../
