package pipeline

import (
	"embed"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"

	"github.com/moderation/moderation/pipeline/schema"
)

//go:embed migrations
var migrations embed.FS

var tables = schema.Register("pipeline", migrations)

// A dialect holds all that differs between databases. Every other statement
// in this package keeps to the SQL that SQLite and MySQL share.
type dialect struct {
	session []string // set up the writer's connection
	begin   string
	clock   string // gives microseconds since 1970; empty if the database is in this process
	index   string // the form of a hint that names an index
	remote  bool   // statements cost a round trip, and other nodes write too
}

var dialects = map[schema.Dialect]dialect{
	schema.SQLite: {begin: "BEGIN IMMEDIATE", index: " INDEXED BY %s"},
	schema.MySQL: {
		session: []string{
			// A change that lost a race must see the winner's row when it tries again.
			"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
			// A node that freezes or is cut off must not keep its locks from the rest.
			"SET SESSION wait_timeout = 10",
		},
		begin:  "BEGIN",
		clock:  "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))",
		index:  " FORCE INDEX (%s)",
		remote: true,
	},
}

// using follows a table's name, and settles its index. Left to itself with an
// ORDER BY and a LIMIT, MariaDB may walk past every old row to reach the first that matches.
func (p *Pipeline) using(index string) string { return fmt.Sprintf(p.writer.dialect.index, index) }

// isDeadlock reports whether the server undid the transaction to let another through.
func isDeadlock(err error) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && e.Number == 1213
}

// isReadOnly reports whether the server takes no writes, like a primary that has been made a replica.
func isReadOnly(err error) bool {
	const byOption, inTransaction, inMode = 1290, 1792, 1836
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && (e.Number == byOption || e.Number == inTransaction || e.Number == inMode)
}
