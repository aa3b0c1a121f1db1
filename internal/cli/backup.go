package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/objects"
)

// folderFlags find the data folder as serve does.
type folderFlags struct {
	Data   string `placeholder:"DIR" default:"auditd-data" help:"The daemon's data folder. Default: ${default}."`
	Config string `placeholder:"FILE" help:"TOML file with values for flags."`
}

type backupCmd struct {
	File string `arg:"" help:"The file to create, such as site.tar.zst."`
	folderFlags

	// A daemon with these settings may have left an outdated database or objects in its folder.
	Database string `hidden:""`
	S3       string `hidden:"" name:"s3" env:"AUDITD_S3"`
}

func (c *backupCmd) Run(ctx context.Context) error {
	if c.Database != "" || c.S3 != "" {
		return errors.New("--database or --s3 is set, so the data folder does not hold the whole site; back those up with their own tools")
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	s, err := embedded.Backup(ctx, c.Data, c.File)
	if err != nil {
		return err
	}
	fmt.Printf("Wrote %s: %s.\n", c.File, describeBackup(s))
	return reportLost(s)
}

type restoreCmd struct {
	File  string `arg:"" help:"A file from auditd backup."`
	Check bool   `env:"-" help:"Only check that the file is whole."`
	folderFlags
}

func (c *restoreCmd) Run(ctx context.Context) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	if c.Check {
		s, err := embedded.Verify(ctx, c.File)
		if err == nil {
			fmt.Printf("%s is whole: %s.\n", c.File, describeBackup(s))
		}
		return err
	}
	s, err := embedded.Restore(ctx, c.File, c.Data)
	if err == nil {
		fmt.Printf("Restored into %s: %s.\n", c.Data, describeBackup(s))
	}
	return err
}

func describeBackup(s embedded.Summary) string {
	return fmt.Sprintf("the database and %d objects, as of %s", s.Objects, s.TakenAt.Format(time.RFC3339))
}

type moveCmd struct {
	folderFlags
	Database string `required:"" placeholder:"URL" help:"An empty MySQL or MariaDB database, as mysql://USER:PASSWORD@HOST/DATABASE."`
	S3       string `required:"" name:"s3" env:"AUDITD_S3" placeholder:"URL" help:"An empty bucket, as https://KEY:SECRET@HOST/BUCKET, or the one that the daemon already uses."`
}

func (c *moveCmd) Run(ctx context.Context) error {
	db, err := mysqldb.Open(ctx, c.Database)
	if err != nil {
		return fmt.Errorf("--database: %w", err)
	}
	defer db.Close()
	bucket, err := objects.OpenS3(ctx, c.S3)
	if err != nil {
		return fmt.Errorf("--s3: %w", err)
	}
	s, err := embedded.Move(ctx, c.Data, db, bucket)
	if err != nil {
		return err
	}
	if s.Rows == 0 {
		fmt.Printf("%s has been moved there already.\n", c.Data)
	} else {
		fmt.Printf("Copied and compared %d rows and %d objects.\n", s.Rows, s.Objects)
	}
	fmt.Println("Start auditd serve with the same --data, --database and --s3.")
	return reportLost(s)
}

func reportLost(s embedded.Summary) error {
	if len(s.Lost) == 0 {
		return nil
	}
	fmt.Fprintln(os.Stderr, "auditd: all else was copied, but the data folder has lost these files, which items name:")
	for _, key := range s.Lost {
		fmt.Fprintln(os.Stderr, "objects/"+key)
	}
	return exitStatus(exitFlagged)
}
