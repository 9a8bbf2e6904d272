"""A real SLURM whose four nodes are all this machine."""

import contextlib
import re
import subprocess

from jobs import wait_until
from program import ENVIRONMENT, PROGRAM, ROOT

NODES = ["n1", "n2", "n3", "n4"]

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdSpoolDir={folder}/%n
SlurmdPidFile={folder}/%n.pid
SlurmdLogFile={folder}/%n.log
TmpFS={folder}/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
# A requeued job waits for its credentials to expire.
AuthInfo=cred_expire=5
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=n[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=16
PartitionName=main Nodes=ALL Default=YES PreemptMode=OFF PriorityTier=2
PartitionName=spare Nodes=ALL GraceTime=30 PriorityTier=1
"""

# The nodes share a host name, so Open MPI may not share memory between them.
EMULATION = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,tcp",
    "PMIX_MCA_gds": "hash",
}


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.environment = ENVIRONMENT | EMULATION
        self.environment |= {"SLURM_CONF": str(folder / "slurm.conf"), "WGAN_PROGRAM": str(PROGRAM)}
        del self.environment["OMPI_MCA_hwloc_base_binding_policy"]

    def site_variables(self):
        """What SLURM and MPI need here, as a site's modules would set it."""
        prefixes = ("SLURM_CONF", "OMPI_", "PMIX_", "TMPDIR")
        return {key: value for key, value in self.environment.items() if key.startswith(prefixes)}

    def ask(self, *words, cwd=None, **variables):
        done = subprocess.run(
            [str(word) for word in words],
            env=self.environment | variables,
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def submit(self, shape, script, *words, launcher="srun", home=ROOT, **variables):
        """Gives the job's id."""
        line = [home / "slurm/submit", "--parsable", *shape.split(), home / "slurm" / script]
        return self.ask(*line, *words, cwd=self.folder, WGAN_LAUNCHER=launcher, **variables).strip()

    def show(self, job):
        return dict(re.findall(r"(\w+)=(\S*)", self.ask("scontrol", "show", "job", job)))

    def log(self, job):
        return "".join(path.read_text() for path in self.folder.glob(f"wgan*-{job}.log"))

    def wait_for(self, job, condition):
        wait_until(condition, lambda: f"{self.show(job)}\n{self.log(job)}", seconds=150, pause=0.2)

    def outcome(self, job):
        """Waits for the job's end, and gives its state, exit status and number of requeues."""
        ends = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED"}
        self.wait_for(job, lambda: self.show(job)["JobState"] in ends)
        shown = self.show(job)
        return shown["JobState"], int(shown["ExitCode"].split(":")[0]), int(shown["Restarts"])


@contextlib.contextmanager
def running_cluster(folder):
    cluster = Cluster(folder)
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    for name in ("state", *NODES):
        (folder / name).mkdir()
    with contextlib.ExitStack() as daemons:
        for line in (["slurmctld", "-D"], *(["slurmd", "-D", "-N", node] for node in NODES)):
            daemon = subprocess.Popen(line, env=cluster.environment, stderr=subprocess.DEVNULL)
            daemons.enter_context(daemon)
            daemons.callback(daemon.kill)
        wait_until(
            lambda: cluster.ask("sinfo", "-hN", "-p", "main", "-o", "%t").split() == ["idle"] * 4,
            lambda: "".join(path.read_text() for path in folder.glob("*.log")),
            pause=0.2,
        )
        yield cluster
