package lang

import "testing"

var mongoCases = table{
	"": {
		`show dbs`, `use app; show collections`, `db.users.find({age: {$gt: 1.5}, name: /^a[/]/i}).sort({a: -1}).limit(5)`,
		`db.getCollection("drop").countDocuments()`, `db.a.aggregate([{$match: {}}, {$group: {_id: "$b"}}]).toArray()[0]`,
		`db.a.find().forEach(d => print(d.name))`, `db.a.find().forEach(function (d) { printjson(d) })`, `db.a.find().forEach(printjson)`,
		`const n = db.a.count(); print(n)`, `db.adminCommand('ping')`, `db.runCommand({ping: 1}).ok`, `rs.status()`,
	},
	"remote.change": {`db.a.insertOne({b: 1})`, `db.a.deleteMany({b: 1})`, `db.a.aggregate([{"$merge": "b"}])`},
	"data.destroy":  {`db.dropDatabase()`, `db.a.drop()`, `db.a.deleteMany({})`, `db.a.aggregate([{$out: "b"}])`, `db.runCommand({drop: "a"})`},
	"secret.print":  {`db.getCollection("system.users").find()`, `db.getUsers({showCredentials: true})`, `db.system.users.find()`},
	"data.migrate":  {`db.a.createIndex({b: 1})`},
	"unknown.client": {
		`require("fs")`, `load("a.js")`, `print(process.env)`, `db.a["dr" + "op"]()`, "print(`${a}`)", `db.a.mapReduce()`, `db.a.find({$where: "1"})`,
		`db.a.find(§)`, `db.runCommand({fsync: 1})`, `db.a.aggregate([{"\x24out": "b"}])`, `db.a.aggregate([{["$o" + "ut"]: "b"}])`,
		`db.a.find().map(process => 1); print(process.env)`, `db.a.find().forEach(db.fsyncLock)`, `print.constructor`, `db.a.find("b`,
	},
}

func TestMongo(t *testing.T) { mongoCases.check(t, Mongo) }
