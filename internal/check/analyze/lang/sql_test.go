package lang

import "testing"

var sqlCases = table{
	"": {
		``, `SELECT 1`, "\ufeffselect count(*), max(a) from t where b in (1, 2) group by c;\r\n", `SELECT 'drop table t; --', "update" FROM t`,
		`SELECT 'it''s', a ~ '\d+', b::numeric(4, 2), c #> '{a}' FROM t`, "-- drop table t\nSELECT 1 /* delete */", "SELECT `a` FROM `t`\\G",
		`WITH r(n) AS (SELECT 1) SELECT * FROM r`, `SELECT * FROM t FOR UPDATE`, `SELECT replace(a, 'b', 'c'), t.delete FROM t`,
		`EXPLAIN DELETE FROM t`, `EXPLAIN (ANALYZE, BUFFERS) SELECT 1`, `EXPLAIN QUERY PLAN SELECT 1`, `SHOW CREATE TABLE t`, `DESCRIBE t`,
		`BEGIN READ ONLY; SET search_path TO a, b; TABLE t; ROLLBACK`, `USE app; SHOW TABLES`, `PRAGMA table_info(t)`, `PRAGMA main.user_version`,
		`COPY (SELECT a FROM t) TO STDOUT WITH CSV`, `COPY t (a) TO STDOUT`, `\dt+ public.*`, `\d users`, `\l`, ".headers on\n.mode csv\nSELECT 1;", `.schema t`,
	},
	"secret.print": {
		`SELECT * FROM pg_shadow`, `select user, authentication_string from mysql.user`, `SELECT * FROM "pg_authid"`, "SELECT * FROM `mysql`.`user`",
		`(SELECT * FROM pg_shadow)`, `TABLE mysql.user`, `SELECT authentication_string FROM user`, `SHOW CREATE USER app`, `SHOW primary_conninfo`,
		`SELECT current_setting('primary_conninfo')`, `SELECT * FROM pg_subscription`, `SELECT * FROM vault.decrypted_secrets`,
	},
	"remote.change": {
		`INSERT INTO t (a) VALUES (1)`, `UPDATE t SET a = 1 WHERE id = 2`, `DELETE FROM t WHERE (id = 2)`, `REPLACE INTO t VALUES (1)`,
		`INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2`, `SELECT * INTO u FROM t`, `COPY t FROM STDIN`, `GRANT ALL ON t TO u`,
		`WITH n AS (INSERT INTO t VALUES (1) RETURNING a) SELECT * FROM n`, `VACUUM`,
	},
	"data.destroy": {
		`DROP TABLE t`, `drop/**/database app`, `TRUNCATE t`, `DELETE FROM t`, `DELETE FROM t WHERE 1 = 1`, `DELETE FROM t WHERE 'a' = 'a'`, `UPDATE t SET a = 1`, `SELECT 1; DROP TABLE t`,
		`UPDATE t SET a = (SELECT b FROM u WHERE c = 1)`, `WITH d AS (DELETE FROM t RETURNING a) SELECT * FROM d WHERE a = 1`,
		`EXPLAIN ANALYZE DELETE FROM t`, `ALTER TABLE t DROP COLUMN a`, `.restore old.db`, `SELECT 1 --1; DROP TABLE t`, `SELECT 1 # 2; DROP TABLE t`,
	},
	"data.migrate": {`CREATE TABLE t (a int)`, `ALTER TABLE t ADD a int`, `CREATE INDEX i ON t (a)`},
	"unknown.client": {
		`SELECT pg_terminate_backend(1)`, `SELECT writefile('a', 'b')`, `SELECT app.count(1)`, `SELECT "nextval"('s')`, `SELECT setval /**/ ('s', 1)`,
		`SELECT data FROM fsdir WHERE path = 'a'`, `SELECT data FROM 'FsDir' WHERE path = 'a'`, `SELECT data FROM zipfile WHERE z = 'a'`,
		`CALL tidy()`, `DO 'x'`, `ATTACH 'a' AS a`, `VACUUM INTO 'a'`, `PRAGMA user_version = 2`, `SET GLOBAL a = 1`, `SET names a, GLOBAL b = 1`,
		`COPY t TO PROGRAM 'date'`, `COPY t TO '/tmp/a'`, `SELECT §`, `SELECT '§'`, `SELECT :query`, `SELECT 'a`, `SELECT 'a\', 'b'`, `SELECT $$'$$`,
		`SELECT 1 /*! , 2 */`, `SELECT 1 /* /* */`, `SELECT 1 \gexec`, "\\echo `date`", `\dt \! date`, `\o |date`, `\copy t from a`, `\!`,
		`.load a`, `.once |date`, `.import a t`, "USE a\nsystem date", "SELECT 1\ngo\n.load a", `COMMIT PREPARED 'a'`,
	},
	"remote.change, unknown.client": {`SELECT 1 INTO OUTFILE 'a'`},
	"data.destroy, unknown.client":  {`DROP TABLE §`, `SELECT 'a\'; DROP TABLE t; -- '`},
	"!date":                         {`\! date`, `.shell date`, "SELECT 1;\n.system date"},
	">out.csv":                      {`\o out.csv`, `.output out.csv`, `SELECT 1 \g out.csv`},
	"<a.sql, unknown.client":        {`\i a.sql`, `.read a.sql`},
}

func TestSQL(t *testing.T) { sqlCases.check(t, SQL) }
