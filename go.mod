module github.com/moderation/moderation

go 1.26.0
