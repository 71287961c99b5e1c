package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"reflect"
	"strings"
)

// A runner is the database or a transaction in it.
type runner interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// change runs a statement and counts the rows that it changed.
func change(ctx context.Context, db runner, statement string, args ...any) (int, error) {
	result, err := db.ExecContext(ctx, statement, storables(args)...)
	if err != nil {
		return 0, err
	}
	changed, err := result.RowsAffected()
	return int(changed), err
}

// each runs a query and visits its rows, until one fails.
func each[T any](ctx context.Context, db runner, scan func(*sql.Rows) (T, error), visit func(T) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, storables(args)...)
	if err != nil {
		return err
	}
	for rows.Next() {
		row, err := scan(rows)
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return errors.Join(err, rows.Close())
		}
	}
	return rows.Err()
}

// collect returns all rows of a query. The result is never nil.
func collect[T any](ctx context.Context, db runner, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	all := []T{}
	err := each(ctx, db, scan, func(row T) error { all = append(all, row); return nil }, query, args...)
	return all, err
}

// scalar returns the one value that a query gives, or [ErrNotFound].
func scalar[T any](ctx context.Context, db runner, query string, args ...any) (T, error) {
	return first(collect(ctx, db, scanValue[T], query, args...))
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// storables mends each text among the arguments of a statement. SQLite stops
// comparing at a NUL, and PostgreSQL refuses that and all but UTF-8.
func storables(args []any) []any {
	for i, arg := range args {
		if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
			args[i] = storable(value.String())
		}
	}
	return args
}

func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

// first returns the first of some rows, or [ErrNotFound].
func first[T any](rows []T, err error) (none T, _ error) {
	if err != nil || len(rows) == 0 {
		return none, cmp.Or(err, ErrNotFound)
	}
	return rows[0], nil
}
