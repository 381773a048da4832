"""Where jobs are kept: a private SQLite file, unless the user names a PostgreSQL database."""

import logging
from collections.abc import Callable
from functools import wraps
from pathlib import Path

import psycopg
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from dbos import error as dbos_errors
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from skillsift.errors import InputError, StorageError
from skillsift.execution.policy import Policy
from skillsift.execution.presence import FilePresence, PostgresPresence
from skillsift.execution.storage import digest, private_folder
from skillsift.execution.waiting import in_thread

APPLICATION = "skillsift"


# Left alone, DBOS reports its every move, and a job that the user cancels as a crash.
_log = logging.getLogger("dbos")
_log.setLevel(logging.ERROR)
_log.addHandler(logging.lastResort or logging.NullHandler())
_log.addFilter(
    lambda record: (
        not (record.exc_info and record.exc_info[0] is dbos_errors.DBOSAwaitedWorkflowCancelledError)
    )
)


def guarded[**P, T](work: Callable[P, T]) -> Callable[P, T]:
    """For whatever touches the database. Its failures are explained, and it runs on a thread of its own:
    Ctrl-C inside a query would leave SQLite locked, and DBOS refuses to block a notebook's event loop.
    """

    @wraps(work)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return in_thread(lambda: work(*args, **kwargs)).result()
        except (SQLAlchemyError, psycopg.Error, dbos_errors.DBOSException) as error:
            reason = str(getattr(error, "orig", None) or error).partition("\n")[0]
            remedy = "Check run.database, and that the server is running."
            raise StorageError(f"the job database cannot be used ({reason})", remedy) from None

    return call


class Database:
    @guarded
    def __init__(self, policy: Policy, project: Path, worker: str) -> None:
        self.presence: FilePresence | PostgresPresence
        if policy.database:
            self.url, self.queue = policy.database.get_secret_value(), "jobs"
            if not self.url.startswith(("postgresql://", "postgres://")):
                raise InputError("run.database is no PostgreSQL URL", "Write postgresql://USER@HOST/NAME.")
            self.url = self.url.replace("postgres://", "postgresql://", 1)
            self.presence = PostgresPresence(self.url, worker)
        else:
            folder = private_folder(private_folder(policy.data) / "jobs")
            self.url = URL.create("sqlite", database=str(folder / "jobs.sqlite")).render_as_string()
            self.queue = f"jobs-{digest(project)}"  # a worker has one project's skills, and the file all jobs
            self.presence = FilePresence(folder, worker)
        # JSON, not DBOS's default of pickle: it outlasts our classes, and reading it runs no code.
        self.serializer = DBOSPortableJSONSerializer()
        DBOS.migrate(self.url)
        self.client = DBOSClient(
            system_database_url=self.url,
            serializer=self.serializer,
            application_name=APPLICATION,
            retry_connection_errors=False,
        )

    def close(self) -> None:
        self.presence.close()
        self.client.destroy()
