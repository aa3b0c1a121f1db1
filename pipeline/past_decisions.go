package pipeline

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/classifier"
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
	WHERE id = ? AND deleted = 0 AND EXISTS (SELECT 1 FROM cases k WHERE k.item_id = id AND k.revision = r.revision) ORDER BY r.revision`

// ExportDecisions writes people's last decision on each revision as CSV, in the
// form that auditd train reads. The label is "ok", or else the category of the
// worst finding in the text. A rejection that may have been for something else,
// such as a picture, is left out.
func (p *Pipeline) ExportDecisions(ctx context.Context, w io.Writer) error {
	if _, err := io.WriteString(w, "\uFEFFlabel,item,revision,scene,text\r\n"); err != nil { // Excel needs the mark
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	categories := []string{otherLabel}
	for after := number(0); ; {
		items, err := queryAll[number](ctx, p.sql, "SELECT DISTINCT item_id FROM cases WHERE item_id > ? ORDER BY item_id LIMIT ?", after, choreSize)
		if err != nil || len(items) == 0 {
			out.Flush()
			return cmp.Or(err, out.Error())
		}
		for _, after = range items {
			decided, err := queryAll[decidedRevision](ctx, p.sql, selectDecided, after)
			if err != nil {
				return err
			}
			for _, d := range decided {
				rescanned, err := loadRescanned(ctx, p.sql, d.item, d.Number, false)
				if err != nil {
					return err
				}
				label, text := d.example(rescanned)
				if text == "" {
					continue
				}
				if label != classifier.Harmless && !slices.Contains(categories, label) {
					if len(categories) == classifier.MaxCategories {
						label = otherLabel
					} else {
						categories = append(categories, label)
					}
				}
				row := []string{label, d.item.String(), strconv.Itoa(d.Number), d.scene, text}
				for i := range row {
					row[i] = textfile.EscapeFormula(strings.TrimSpace(row[i]))
				}
				if err := out.Write(row); err != nil {
					return err
				}
			}
		}
	}
}

// example has no text if there is nothing to learn from.
func (d *decidedRevision) example(rescanned []audit.Finding) (label, text string) {
	label = classifier.Harmless
	switch d.decision {
	case EventApproved:
	case EventRejected:
		grounds := append(rescanned, slices.DeleteFunc(d.Findings, func(f audit.Finding) bool { return !slices.Contains(d.FailedParts, f.Part) })...)
		flagged := len(grounds) > 0
		worst := WorstFinding(slices.DeleteFunc(grounds, func(f audit.Finding) bool {
			return inMedia(f) || f.Part == "author" || f.Kind == KindExternalMedia || f.Kind == KindReversedText
		}))
		if worst.Category == "" && (flagged || len(d.Media) > 0) {
			return "", ""
		}
		if label = strings.ToLower(worst.Category); label == "" || label == classifier.Harmless {
			label = otherLabel
		}
	default:
		return "", ""
	}
	doc, _ := d.render(d.item) // of a body past the limits, the title is left
	return label, strings.TrimSpace(d.Title + "\n" + doc.Text)
}
