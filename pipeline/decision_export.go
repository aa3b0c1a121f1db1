package pipeline

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/internal/markup"
	"github.com/moderation/moderation/internal/textfile"
)

// otherLabel is that of a rejection for which no list gives a category.
const otherLabel = "other"

type decidedRevision struct {
	Revision
	item     ID
	scene    string
	decision EventType
}

func (d *decidedRevision) columns() []any {
	return append(d.Content.columns(), &d.item, &d.Number, &d.scene, jsonColumn{&d.Assessment}, &d.decision)
}

const selectDecided = "SELECT " + contentColumns + ", id, r.revision, scene, result, " + lastDecision + `
	FROM items JOIN revisions r ON r.item_id = id LEFT JOIN audits a ON a.item_id = id AND a.revision = r.revision
	WHERE id = ? AND deleted = 0 AND EXISTS (SELECT 1 FROM cases k WHERE k.item_id = r.item_id AND k.revision = r.revision) ORDER BY r.revision`

// ExportDecisions writes people's last decision on each revision as CSV, in the
// form that auditd train reads. The label is "ok", or else the category of the
// worst finding in the text. A rejection that may have been for something else,
// such as a picture, is left out.
func (p *Pipeline) ExportDecisions(ctx context.Context, w io.Writer) error {
	out := []byte("\uFEFFlabel,item,revision,scene,text\n") // Excel needs the mark
	labels := []string{classifier.Harmless, otherLabel}
	for after := number(0); ; out = out[:0] {
		items, err := queryAll[number](ctx, p.sql, "SELECT DISTINCT item_id FROM cases WHERE item_id > ? ORDER BY item_id LIMIT ?", after, choreSize)
		for i := 0; err == nil && i < len(items); i++ {
			after = items[i]
			out, err = p.appendDecisions(ctx, out, ID(after), &labels)
		}
		if err == nil {
			_, err = w.Write(out)
		}
		if err != nil || len(items) < choreSize {
			return err
		}
	}
}

// appendDecisions keeps the labels in use to as many as a model can have.
func (p *Pipeline) appendDecisions(ctx context.Context, out []byte, item ID, labels *[]string) ([]byte, error) {
	decided, err := queryAll[decidedRevision](ctx, p.sql, selectDecided, item)
	for _, d := range decided {
		if d.decision == "" {
			continue
		}
		rescanned, err := loadRescanned(ctx, p.sql, item, d.Number)
		if err != nil {
			return nil, err
		}
		label, text := d.example(rescanned)
		switch {
		case text == "":
			continue
		case slices.Contains(*labels, label):
		case len(*labels) > classifier.MaxCategories:
			label = otherLabel
		default:
			*labels = append(*labels, label)
		}
		out = textfile.AppendRow(out, []string{label, item.String(), strconv.Itoa(d.Number), d.scene, text})
	}
	return out, err
}

// example has no text if there is nothing to learn from.
func (d *decidedRevision) example(rescanned []audit.Finding) (label, text string) {
	label = classifier.Harmless
	if d.decision == EventRejected {
		grounds := slices.Concat(rescanned, slices.DeleteFunc(d.Findings, func(f audit.Finding) bool { return !slices.Contains(d.FailedParts, f.Part) }))
		flagged := len(grounds) > 0
		worst := worstFinding(slices.DeleteFunc(grounds, func(f audit.Finding) bool {
			return inMedia(f) || f.Part == "author" || f.Kind == KindExternalMedia || f.Kind == KindReversedText
		}))
		if worst.Category == "" && (flagged || len(d.Media) > 0) {
			return "", ""
		}
		if label = strings.ToLower(markup.Line(worst.Category)); label == "" || label == classifier.Harmless {
			label = otherLabel
		}
	}
	doc, _ := d.render(d.item) // of a body past the limits, the title is left
	return label, strings.Join(strings.Fields(d.Title+" "+doc.Text), " ")
}
