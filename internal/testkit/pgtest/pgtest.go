//go:build unix

// Package pgtest runs a scratch PostgreSQL on loopback, from the system's own programs.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// nobody stands in for root, as whom PostgreSQL does not run.
const nobody = 65534

// Cluster is a running server.
type Cluster struct {
	programs, data string
	port           int
}

// Start makes a cluster and starts it with settings of the form name=value.
func Start(settings ...string) (*Cluster, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl") // where Debian keeps it
	if onPath, err := exec.LookPath("pg_ctl"); err == nil {
		found = append(found, onPath)
	}
	if found == nil {
		return nil, errors.New("PostgreSQL is not installed: run e2e/install.sh")
	}
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	c := &Cluster{programs: filepath.Dir(found[len(found)-1]), port: int(free.Addr().(*net.TCPAddr).AddrPort().Port())}
	c.data, err = os.MkdirTemp("", "stile-postgres-")
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(c.data, nobody, nobody)
	}
	if err := errors.Join(err, free.Close()); err != nil {
		return nil, err
	}
	if err := c.Run("initdb", "--no-sync", "--auth=trust", "--username=stile", "--encoding=UTF8", "--locale=C"); err != nil {
		return nil, err
	}
	settings = append(settings, "listen_addresses=127.0.0.1", "unix_socket_directories=", fmt.Sprint("port=", c.port))
	return c, c.Run("pg_ctl", "start", "--log="+c.data+"/log", "--options=-c "+strings.Join(settings, " -c "))
}

// Run runs one of PostgreSQL's programs on the cluster.
func (c *Cluster) Run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(c.programs, program), args...)
	cmd.Dir, cmd.Env = c.data, []string{"PGDATA=" + c.data}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// Crash ends the server with no checkpoint, and starts it again.
func (c *Cluster) Crash() error {
	return c.Run("pg_ctl", "restart", "--mode=immediate", "--log="+c.data+"/log")
}

// Stop ends the server and removes its files.
func (c *Cluster) Stop() error {
	return errors.Join(c.Run("pg_ctl", "stop", "--mode=immediate"), os.RemoveAll(c.data))
}

// Database makes an empty database, and returns its address.
func (c *Cluster) Database(ctx context.Context) (string, error) {
	server, name := fmt.Sprintf("postgres://stile@127.0.0.1:%d/", c.port), "t"+strings.ToLower(rand.Text())
	conn, err := pgx.Connect(ctx, server+"postgres")
	if err != nil {
		return "", err
	}
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name)
	return server + name, errors.Join(err, conn.Close(ctx))
}
