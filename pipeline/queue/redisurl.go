package queue

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/hibiken/asynq"
)

var errRedisURL = errors.New("the Redis address is not redis://USER:PASSWORD@HOST:PORT/DB, " +
	"redis-sentinel://HOST:PORT,HOST:PORT/DB?master=NAME or redis-cluster://HOST:PORT,HOST:PORT, " +
	"with any / ? # % in the password percent-encoded")

// ParseRedisURL reads one of
//
//	redis://USER:PASSWORD@HOST:PORT/DB
//	redis-sentinel://USER:PASSWORD@HOST:PORT,HOST:PORT/DB?master=NAME&sentinel_username=U&sentinel_password=P
//	redis-cluster://USER:PASSWORD@HOST:PORT,HOST:PORT
//
// with "rediss" in place of "redis" for TLS. Unlike asynq's own parser, it keeps
// the user and a Sentinel's database, and its error never repeats the address.
func ParseRedisURL(address string) (asynq.RedisConnOpt, error) {
	address, hosts := cutHosts(address)
	u, err := url.Parse(address)
	if err != nil || strings.Contains(u.Path+u.Fragment, "@") {
		return nil, errRedisURL
	}
	scheme, kind, _ := strings.Cut(u.Scheme, "-")
	db, err := strconv.Atoi(cmp.Or(strings.TrimPrefix(u.Path, "/"), "0"))
	if err != nil || db < 0 || scheme != "redis" && scheme != "rediss" {
		return nil, errRedisURL
	}
	defaultPort := "6379"
	if kind == "sentinel" {
		defaultPort = "26379"
	}
	for i, host := range hosts {
		h, err := url.Parse("//" + host)
		if err != nil || h.Hostname() == "" {
			return nil, errRedisURL
		}
		hosts[i] = net.JoinHostPort(h.Hostname(), cmp.Or(h.Port(), defaultPort))
	}
	var secure *tls.Config
	if scheme == "rediss" {
		secure = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	user, query := u.User.Username(), u.Query()
	password, _ := u.User.Password()
	switch {
	case kind == "" && len(hosts) == 1 && u.RawQuery == "":
		return asynq.RedisClientOpt{Addr: hosts[0], Username: user, Password: password, DB: db, TLSConfig: secure}, nil
	case kind == "cluster" && db == 0 && u.RawQuery == "":
		return asynq.RedisClusterClientOpt{Addrs: hosts, Username: user, Password: password, TLSConfig: secure}, nil
	case kind == "sentinel" && query.Get("master") != "":
		return asynq.RedisFailoverClientOpt{
			MasterName: query.Get("master"), SentinelAddrs: hosts, Username: user, Password: password, DB: db, TLSConfig: secure,
			SentinelUsername: query.Get("sentinel_username"), SentinelPassword: query.Get("sentinel_password"),
		}, nil
	}
	return nil, errRedisURL
}

// cutHosts takes out the list of hosts, which package url does not accept.
func cutHosts(address string) (rest string, hosts []string) {
	scheme, rest, _ := strings.Cut(address, "://")
	end := strings.IndexAny(rest+"/", "/?#")
	start := strings.LastIndex(rest[:end], "@") + 1
	return scheme + "://" + rest[:start] + "hosts" + rest[end:], strings.Split(rest[start:end], ",")
}
