// Package audit gives a verdict on a text, a picture, a video or a whole post,
// and says why.
//
// An [Auditor] reports findings, each with a category and a score. A [Policy]
// turns the findings of all auditors into pass, review or block, by scene. A
// [Moderator] holds both, and is what most programs use: make one with [New]
// and share it.
//
// Whatever could not be checked is an error, and has no verdict.
//
// The package is pure Go. Reading pictures needs an [Engine], such as the one
// in package ocr, and video also needs the program ffmpeg.
package audit
