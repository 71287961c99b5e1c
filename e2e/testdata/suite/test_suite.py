import http.server
import multiprocessing
import pathlib
import sqlite3
import tempfile
import threading
import unittest
import urllib.request


class Suite(unittest.TestCase):
    def test_processes_temp_and_loopback(self):
        with multiprocessing.get_context("spawn").Pool(2) as pool:
            self.assertEqual(pool.map(abs, [-1, -2]), [1, 2])
        with tempfile.TemporaryDirectory() as folder:
            sqlite3.connect(folder + "/db").execute("create table t (x)")
        server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.assertEqual(urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}").status, 200)
        pathlib.Path("passed").touch()
