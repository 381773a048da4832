"""This process as a DBOS executor."""

from contextlib import suppress
from time import sleep

from dbos import DBOS

from skillsift.errors import InputError, StorageError
from skillsift.execution.database import APPLICATION, Database, guarded
from skillsift.execution.durable import FORMAT, WORKFLOW, Host, hosts
from skillsift.execution.runner import Runner

PREFIX = "worker-"
JOBS_AT_ONCE = 8  # of those that were submitted, for each worker


class Worker:
    """It takes jobs from a queue that bears its name and, if `shared`, from the common one."""

    @guarded
    def __init__(self, name: str, runner: Runner, database: Database, *, shared: bool) -> None:
        if hosts:
            raise InputError("this process is already running jobs", "Use one Jobs at a time, and close it.")
        self.name, self._database, self._host = name, database, Host(runner)
        database.presence.announce()
        database.client.register_queue(name)
        database.client.register_queue(database.queue, worker_concurrency=JOBS_AT_ONCE)
        DBOS(
            config={
                "name": APPLICATION,
                "application_version": FORMAT,
                "executor_id": name,
                "system_database_url": database.url,
                "serializer": database.serializer,
                "run_migrations": False,
                "log_level": "ERROR",
                "notification_listener_polling_interval_sec": 0.2,
            }
        )
        DBOS.listen_queues([name, database.queue] if shared else [name])
        hosts.append(self._host)
        try:
            DBOS.launch()
        except BaseException:
            self.close()
            raise

    def wake(self) -> None:
        DBOS.wake_queue(self.name)

    @guarded
    def adopt_orphans(self) -> None:
        """Put the submitted jobs of dead workers back in the queue."""
        database = self._database
        held = database.client.list_workflows(
            name=WORKFLOW, status="PENDING", queue_name=database.queue, load_input=False, load_output=False
        )
        holders = {job.executor_id for job in held if job.executor_id}
        DBOS.recover_workflows([holder for holder in holders if not database.presence.is_alive(holder)])

    def close(self) -> None:
        """Let the running steps end and start no more, so that no outcome is left unknown."""
        self._host.draining = True
        try:
            while self._host.busy:
                sleep(0.02)
        finally:
            with suppress(StorageError):
                self._leave()

    @guarded
    def _leave(self) -> None:
        """Take this worker's queue along, and any that the dead have left."""
        hosts.remove(self._host)
        DBOS.destroy()
        client, presence = self._database.client, self._database.presence
        for name in (queue.name for queue in client.list_queues() if queue.name.startswith(PREFIX)):
            if name == self.name or not presence.is_alive(name):
                client.delete_queue(name)
