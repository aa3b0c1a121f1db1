// Package mysqldb connects to MySQL or MariaDB with the settings that a pipeline relies on.
package mysqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	connections = 16

	// silence ends a statement whose server has frozen or vanished. TCP alone
	// would hold the one writer for a quarter of an hour after a failover.
	silence = 20 * time.Second
)

// Open connects to mysql://USER:PASSWORD@HOST:PORT/DATABASE, for use as a
// pipeline's DB. The query may hold the driver's parameters, such as tls=true.
// No error repeats the password.
func Open(ctx context.Context, address string) (*sql.DB, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxLifetime(time.Minute) // or busy readers would stay on the old primary after a failover
	if err := db.PingContext(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("MySQL at %s: %w", config.Addr, err)
	}
	return db, nil
}

func parseAddress(address string) (*mysql.Config, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "mysql" && u.Scheme != "mariadb" || u.Hostname() == "" || len(u.Path) < 2 ||
		strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, errors.New("the database is not given as mysql://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # % in the password percent-encoded")
	}
	for name := range u.Query() { // the driver would send it as a variable, which the server repeats in its complaint
		if strings.Contains(strings.ToLower(name), "passw") && !strings.HasPrefix(name, "allow") {
			return nil, errors.New("the database's password goes before the host, as in mysql://USER:PASSWORD@HOST:PORT/DATABASE")
		}
	}
	if u.Query().Has("strict") { // the driver panics at it
		return nil, errors.New("the database's parameters: the driver has no strict any more; leave it out")
	}
	config, err := mysql.ParseDSN("/?" + u.Query().Encode())
	if err != nil {
		return nil, fmt.Errorf("the database's parameters: %w", err)
	}
	config.Net, config.Addr = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config.TLS = nil // made again from TLSConfig, for the real host's name
	config.User, config.DBName = u.User.Username(), u.Path[1:]
	config.Passwd, _ = u.User.Password()
	config.Timeout = cmp.Or(config.Timeout, 5*time.Second)
	config.ReadTimeout, config.WriteTimeout = cmp.Or(config.ReadTimeout, silence), cmp.Or(config.WriteTimeout, silence)
	config.ClientFoundRows = true   // an update counts the rows it matched, as in SQLite
	config.InterpolateParams = true // one round trip, not three, for a statement that is not prepared
	config.Logger = &mysql.NopLogger{}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	config.Params["sql_mode"] = "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'" // never cut a value short
	return config, nil
}
