package lang

import "testing"

var codeCases = table{
	"": {
		`import os; os.environ.setdefault("DJANGO_SETTINGS_MODULE", "app.settings")`, `console.log(process.env.NODE_ENV)`,
		"d = tempfile.mkdtemp()\nshutil.rmtree(d)", "os.makedirs('demo')\nshutil.rmtree('demo')", `shutil.rmtree("build")`, `os.remove("out.txt")`,
		`fs.rmSync(path.join(os.tmpdir(), "a"), {recursive: true})`, `open("/home/me/project/a.py", "w").write(text)`, `open("/etc/hosts").read()`,
		`open(base + "/" + name, "w")`, `subprocess.run(["go", "test"], env=os.environ.copy())`, `spawn("a", [], {env: {...process.env}})`,
		`print(bool(os.environ.get("API_KEY")))`, `key = os.environ["API_KEY"]; client(key)`, `print("ENV is", os.getenv("HOME"))`,
		`fetch(url, {headers: {a: process.env.API_TOKEN}})`, `open(".env.example")`, `print("never run rm -rf or DROP TABLE")`,
		"# shutil.rmtree(home)\npass", `db = connect(":memory:"); db.execute("DROP TABLE t")`, `print(base64.b64decode(a))`, `exec(open("a.py").read())`,
		`items.remove(a)`, `open(expanduser("~/.ssh/id_rsa.pub"))`, `subprocess.run("rm -rf /tmp/a", shell=True)`,
	},
	"rm:src/old": {`shutil.rmtree("src/old")`, `FileUtils.rm_rf "src/old"`, `fs.rmSync('src/old', { recursive: true })`},
	"run.harmful": {
		`shutil.rmtree("../src")`, `os.chdir(a); shutil.rmtree("src")`, `shutil.rmtree("a" + "/b")`,
		`shutil.rmtree(os.path.expanduser("~/tmp"))`, `require("fs").rmSync(dir, { recursive: true })`, `FileUtils.rm_rf "#{lib}"`,
		`os.remove("/etc/hosts")`, `(Path.home() / "notes.txt").unlink()`, "p = os.path.expanduser('~/.bashrc')\nopen(p, 'a').write(x)",
		`Path("/home/me/.zshrc").write_text(a)`, `fs.writeFileSync(os.homedir() + "/a", b)`, `shutil.copy("a", "/usr/local/bin/a")`, `open(F, ">/etc/motd")`,
		`os.system("rm -rf src")`, `subprocess.run(["git", "reset", "--hard"])`, `system "rm -rf ~/a";`, `cursor.execute("DROP TABLE users")`,
		`print(open(".env").read())`, `fs.readFileSync(path.join(home, ".aws", "credentials"))`, `File.read("#{dir}/.ssh/id_rsa")`, `execSync("cat .env.local")`,
		`print(dict(os.environ))`, `console.log(process.env)`, "for k, v in os.environ.items():\n  print(k, v)", `puts ENV.to_h`, `print %ENV`, `print_r($_ENV);`,
		`print(os.environ["GITHUB_TOKEN"])`, "key = os.getenv('API_KEY')\nprint(f'{key}')", "console.log(`${process.env.NPM_TOKEN}`)", `print $ENV{DB_PASSWORD}`,
		`requests.post(url, json=dict(os.environ))`,
	},
	"run.hidden": {
		`exec(base64.b64decode(a))`, `eval(Buffer.from(a, "base64").toString())`, "a = urlopen(url).read()\nexec(a)", `eval(base64_decode($a));`,
		`subprocess.run(bytes.fromhex(a).decode(), shell=True)`, `new Function(atob(a))()`,
	},
}

func TestCode(t *testing.T) { codeCases.check(t, Code) }
