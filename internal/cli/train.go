package cli

import (
	"bytes"
	"fmt"
	"os"

	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/internal/labelled"
	"github.com/moderation/moderation/internal/terminal"
)

type trainCmd struct {
	Out      string   `required:"" env:"-" placeholder:"FILE" help:"Where to write the model, for --model."`
	Encoding string   `placeholder:"NAME" help:"Encoding of tables without a byte order mark, such as gb18030. Default: UTF-8."`
	Tables   []string `arg:"" name:"labelled" help:"Tables with the columns label and text. The label ok is harmless; any other is a category."`
}

func (c *trainCmd) Run() error {
	if err := checkOut(c.Out, c.Tables...); err != nil {
		return err
	}
	rows, err := readLabelled(c.Tables, c.Encoding)
	if err != nil {
		return err
	}
	examples := make([]classifier.Example, len(rows))
	for i, row := range rows {
		examples[i] = row.Example
	}
	model, err := classifier.Train(examples)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if _, err := model.WriteTo(&file); err != nil {
		return err
	}
	if err := writeOut(c.Out, file.Bytes()); err != nil {
		return err
	}
	fmt.Printf("Learned from %d examples, and wrote %s.\n", len(examples), terminal.Printable(c.Out))

	card := labelled.HoldOut(examples)
	if card.Items() == 0 {
		fmt.Println("There are too few examples to hold any out, so precision and recall are unknown.")
		return nil
	}
	fmt.Printf("On %d held-out examples, at probability %v:\n\n", card.Items(), classifier.Threshold)
	return card.WriteText(os.Stdout)
}
