package audit

import (
	"context"

	"github.com/moderation/moderation/audit/internal/footage"
)

// auditSubtitles makes one finding of what consecutive cues repeat.
func auditSubtitles(ctx context.Context, text Auditor[string, Report], track footage.Subtitles) (Report, error) {
	all := Report{Checks: []string{"subtitles"}}
	latest := map[findingSubject]int{} // an index in the findings
	err := track.Read(ctx, func(cue footage.Cue) error {
		report, err := panel[string]{text}.Audit(ctx, cue.Text)
		all.Checks, all.Omitted = union(all.Checks, report.Checks), all.Omitted+report.Omitted
		for _, f := range report.Findings {
			i, ok := latest[subjectOf(f)]
			if !ok || cue.From > all.Findings[i].To {
				f.Interval = &Interval{cue.From, cue.To}
				latest[subjectOf(f)], all.Findings = len(all.Findings), append(all.Findings, f)
				continue
			}
			known := &all.Findings[i]
			f.Interval = &Interval{min(known.From, cue.From), max(known.To, cue.To)}
			if known.Interval = f.Interval; f.Score > known.Score {
				*known = f
			}
		}
		return err
	})
	return all, err
}
