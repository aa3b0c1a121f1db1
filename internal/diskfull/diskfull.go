// Package diskfull recognises the ways in which files and databases say that they have no room.
package diskfull

import (
	"errors"
	"syscall"

	"github.com/go-sql-driver/mysql"
)

// Is reports whether err comes of a full disk or quota.
func Is(err error) bool {
	const sqliteFull, mysqlDiskFull, mysqlTableFull = 13, 1021, 1114
	var sqlite interface{ Code() int }
	if errors.As(err, &sqlite) {
		return sqlite.Code() == sqliteFull
	}
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return refusal.Number == mysqlDiskFull || refusal.Number == mysqlTableFull
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
