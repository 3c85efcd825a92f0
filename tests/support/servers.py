"""Real database and Redis servers, each in a scratch folder on a free port."""

import getpass
import itertools
import os
import subprocess
from contextlib import closing

import pymysql

from tests.support.needs import need_program
from tests.support.processes import Process, free_port


class DatabaseServer(Process):
    """MariaDB, or the MySQL server that ROSTRA_TEST_MYSQLD names.

    Options in `overrides` come last, and so win.
    """

    def __init__(self, folder, *overrides):
        options = [
            "--no-defaults",
            f"--datadir={folder / 'data'}",
            f"--tmpdir={folder}",  # a starting server deletes the temporary tables it finds
            f"--user={getpass.getuser()}",
            # A commit still survives the server's death, if not the machine's.
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-file-per-table=0",
        ]
        if server := os.environ.get("ROSTRA_TEST_MYSQLD"):
            options += ["--skip-log-bin", "--mysqlx=0"]
            install = [server, *options, "--initialize-insecure"]
        else:
            server = need_program("mariadbd")
            options += ["--innodb-log-file-size=16M"]
            install = [need_program("mariadb-install-db"), *options, "--skip-test-db"]
            install += ["--auth-root-authentication-method=normal"]
        installed = subprocess.run(install, capture_output=True, text=True)
        assert installed.returncode == 0, installed.stdout + installed.stderr
        port = free_port()
        # A socket's path is limited to about 100 bytes, so it is given relative to the data.
        listen = [f"--port={port}", "--bind-address=127.0.0.1", "--socket=socket"]
        command = [server, *options, *listen, *overrides]
        super().__init__(command, port=port, log=folder / "server.log")
        self.socket = folder / "data/socket"
        self._names = (f"rostra_{n}" for n in itertools.count())

    async def ready(self):
        try:
            return bool(self.sql("SELECT 1"))
        except pymysql.OperationalError:
            return False

    def connect(self, database=None, **options):
        return pymysql.connect(
            host="127.0.0.1",
            port=self.port,
            user="root",
            database=database,
            autocommit=True,
            ssl_disabled=True,
            **options,
        )

    def sql(self, *statements, database=None):
        """Run statements on one connection, and return the last one's rows."""
        with closing(self.connect(database)) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall())

    def url(self, database):
        return f"mysql://root@127.0.0.1:{self.port}/{database}"

    def create_database(self):
        """Make an empty database, and return its name."""
        name = next(self._names)
        self.sql(f"CREATE DATABASE {name}")
        return name

    def back_up(self, database):
        """Copy a database's rows aside, and return a function that puts them back."""
        copy = self.create_database()
        tables = [table for (table,) in self.sql("SHOW TABLES", database=database)]
        self.sql(*(f"CREATE TABLE {copy}.`{t}` AS SELECT * FROM {database}.`{t}`" for t in tables))
        return lambda: self.sql(
            "SET foreign_key_checks = 0",
            "BEGIN",
            *(f"DELETE FROM `{table}`" for table in tables),
            *(f"INSERT INTO `{table}` SELECT * FROM {copy}.`{table}`" for table in tables),
            "COMMIT",
            database=database,
        )


class RedisServer(Process):
    def __init__(self, folder, *options):
        port = free_port()
        command = [need_program("redis-server"), "--port", port, "--bind", "127.0.0.1"]
        command += ["--save", "", *options]
        super().__init__(command, port=port, log=folder / "redis.log", cwd=folder)
        self.url = f"redis://127.0.0.1:{port}"
