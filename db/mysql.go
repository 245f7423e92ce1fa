package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
	gormmysql "gorm.io/driver/mysql"
)

var mysqlDialect = &dialect{
	folder:       "mysql",
	goose:        goose.DialectMySQL,
	nowMillis:    "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) DIV 1000",
	forUpdate:    " FOR UPDATE",
	orAddSeconds: " ON DUPLICATE KEY UPDATE seconds = seconds + VALUES(seconds)",
	shared:       true,
}

const (
	connectTimeout   = 2 * time.Second
	statementTimeout = 10 * time.Second
	// readerLifetime bounds how long reads stay on a Galera member that has left its cluster.
	readerLifetime = 10 * time.Second
	minPacketBytes = 16 << 20
)

// OpenMySQL connects to mysql://user:password@host:port/database. Several hosts, joined by commas,
// are members of one replicated database, and the first that works is used.
func OpenMySQL(dsn string) (*Store, error) {
	reads, writes, err := connectors(dsn)
	if err != nil {
		return nil, err
	}
	for _, config := range writes.configs {
		config.Params["autocommit"] = "0" // which spares each commit the round trip of a BEGIN
	}
	pool := sql.OpenDB(reads)
	pool.SetConnMaxLifetime(readerLifetime)
	return newStore(mysqlDialect, gormmysql.New(gormmysql.Config{Conn: pool}), pool, sql.OpenDB(writes))
}

func connectors(dsn string) (reads, writes *members, err error) {
	configs, err := parseDSN(dsn)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnfit, err)
	}
	preferred := new(atomic.Int32)
	reads, writes = &members{preferred: preferred}, &members{preferred: preferred}
	for _, config := range configs {
		reads.configs = append(reads.configs, config)
		config = config.Clone()
		config.ReadTimeout, config.WriteTimeout = statementTimeout, statementTimeout
		// The server must drop a frozen or cut-off leader, whose open transaction would lock the fence.
		silence := strconv.Itoa(int(leaseTime.Seconds()))
		config.Params = map[string]string{"wait_timeout": silence, "net_read_timeout": silence}
		writes.configs = append(writes.configs, config)
	}
	return reads, writes, nil
}

// net/url takes only one host, and quotes the password in its errors.
var dsnPattern = regexp.MustCompile(`^(?i:mysql|mariadb)://([^:]+)(?::(.*))?@([^@/]+)/([^/?]+)(?:\?tls=(true|false))?$`)

func parseDSN(dsn string) ([]*mysql.Config, error) {
	parts := dsnPattern.FindStringSubmatch(dsn)
	if parts == nil {
		return nil, errors.New("its address must read mysql://user:password@host:port/database, with an optional ?tls=true")
	}
	user, userErr := url.PathUnescape(parts[1])
	password, passwordErr := url.PathUnescape(parts[2])
	if userErr != nil || passwordErr != nil {
		return nil, errors.New("a % in the user or password of its address must be written %25")
	}
	var configs []*mysql.Config
	for host := range strings.SplitSeq(parts[3], ",") {
		config := mysql.NewConfig()
		config.User, config.Passwd, config.DBName, config.TLSConfig = user, password, parts[4], parts[5]
		config.Net, config.Addr = "tcp", strings.TrimSpace(host)
		config.MaxAllowedPacket = minPacketBytes // the driver sends a larger statement value by value
		config.ClientFoundRows, config.ParseTime = true, true
		config.Logger = &mysql.NopLogger{}
		configs = append(configs, config)
	}
	return configs, nil
}

// members connects to whichever server of a replicated database works, the last good one first.
type members struct {
	configs   []*mysql.Config
	preferred *atomic.Int32
}

func (m *members) Driver() driver.Driver { return mysql.MySQLDriver{} }

func (m *members) Connect(ctx context.Context) (driver.Conn, error) {
	var failures []error
	first := int(m.preferred.Load())
	for offset := range m.configs {
		i := (first + offset) % len(m.configs)
		conn, err := connect(ctx, m.configs[i])
		if err == nil {
			m.preferred.Store(int32(i))
			return conn, nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", m.configs[i].Addr, err))
	}
	return nil, errors.Join(failures...)
}

// The server's numbers for a wrong user, password or database name.
var accessErrors = []uint16{1044, 1045, 1049}

func connect(ctx context.Context, config *mysql.Config) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && slices.Contains(accessErrors, refusal.Number) {
		return nil, fmt.Errorf("%w: %w", ErrUnfit, err)
	} else if err != nil {
		return nil, err
	}
	if err := prepareSession(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// prepareSession refuses a server that could lose a commit, and makes a Galera member catch up before each statement.
func prepareSession(ctx context.Context, conn driver.Conn) error {
	settings, err := show(ctx, conn, `SHOW VARIABLES WHERE Variable_name IN
		('innodb_flush_log_at_trx_commit', 'log_bin', 'sync_binlog', 'max_allowed_packet', 'read_only', 'wsrep_on')`)
	if err != nil {
		return err
	}
	flush := settings["innodb_flush_log_at_trx_commit"]
	packet, _ := strconv.Atoi(settings["max_allowed_packet"])
	switch {
	case flush == "0" || flush == "2":
		return fmt.Errorf("%w: innodb_flush_log_at_trx_commit is %s, so a crash could lose accepted jobs; set it to 1", ErrUnfit, flush)
	case settings["log_bin"] == "ON" && settings["sync_binlog"] != "1":
		return fmt.Errorf("%w: sync_binlog is %s, so a crash could lose accepted jobs; set it to 1", ErrUnfit, settings["sync_binlog"])
	case packet < minPacketBytes:
		return fmt.Errorf("%w: max_allowed_packet is %d; set it to %d or more", ErrUnfit, packet, minPacketBytes)
	case settings["read_only"] == "ON":
		return errors.New("the server is read-only")
	case settings["wsrep_on"] != "ON":
		return nil
	}
	status, err := show(ctx, conn, "SHOW STATUS LIKE 'wsrep_ready'")
	if err != nil {
		return err
	}
	if status["wsrep_ready"] != "ON" {
		return errors.New("the Galera member is not part of a working cluster")
	}
	_, err = conn.(driver.ExecerContext).ExecContext(ctx, "SET SESSION wsrep_sync_wait = 7", nil)
	return err
}

// show returns the names and values that a SHOW statement lists.
func show(ctx context.Context, conn driver.Conn, statement string) (map[string]string, error) {
	rows, err := conn.(driver.QueryerContext).QueryContext(ctx, statement, nil)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for row := make([]driver.Value, 2); ; {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return settings, rows.Close()
		} else if err != nil {
			return nil, err
		}
		settings[fmt.Sprintf("%s", row[0])] = fmt.Sprintf("%s", row[1])
	}
}
