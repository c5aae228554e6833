#!/usr/bin/env python3
"""Measures the auditor's CPU, and the audit commands at 100,000 and 1,000,000 events. Linux only.

Usage, from the project's root: auditor/src/measure/measure.py postgresql://postgres@127.0.0.1:5432
The server must be a scratch one, with wal_level=logical: this leaves databases and roles in it.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

SERVER, COMMAND = sys.argv[1], os.environ.get("COUNTERSIGN", "./countersign")
TABLE = "CREATE TABLE account AS SELECT generate_series(1, 200000) id, 0 balance; ALTER TABLE account ADD PRIMARY KEY (id)"


def sql(text, database="measured"):
    done = subprocess.run(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", f"{SERVER}/{database}"],
                          input=text, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def serve(service, port):
    process = subprocess.Popen([COMMAND, "serve", service], env={**os.environ, "PORT": str(port)}, stdout=subprocess.PIPE)
    assert process.stdout.readline(), f"the {service} did not start"
    return process


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def logged():
    lines = urllib.request.urlopen(f"http://127.0.0.1:{auditor_port}/metrics").read().decode().splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith("countersign_audit_events_total"))


def write(first, last, per_second):
    """Writes the five records of each proposal, and waits until they are in the log."""
    cpu, began = cpu_seconds(auditor), time.monotonic()
    sql(f"SET synchronous_commit = off; CALL write_records({first}, {last}, {per_second // 5})")
    while logged() < 5 * last:
        time.sleep(0.2)
    records = 5 * (last - first + 1)
    print(f"auditor, records {5 * first - 4} to {5 * last}: {records / (time.monotonic() - began):.0f} a second,"
          f" {1e6 * (cpu_seconds(auditor) - cpu) / records:.0f} µs of CPU each", flush=True)


def measure(*words, into=os.devnull):
    began = time.monotonic()
    with open(into, "w") as out:
        process = subprocess.Popen([COMMAND, "audit", *words], stdout=out, env={**os.environ, "COUNTERSIGN_JAVA_OPTS": "-Xmx96m"})
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    print(f"  {' '.join(words[:2]):26} {time.monotonic() - began:6.1f} s, {usage.ru_utime + usage.ru_stime:6.1f} s of CPU,"
          f" {usage.ru_maxrss // 1024} MiB resident", flush=True)


def measure_commands(copy):
    sql(f"CREATE DATABASE {copy}", "postgres")
    sql(TABLE, copy)
    measure("export", into=f"{home}/export")
    measure("verify")
    measure("verify", "--file", f"{home}/export")
    measure("verify", "--against-database")
    measure("replay", "--into", f"{SERVER}/{copy}")
    print("  rows replayed:", sql("SELECT sum(balance) FROM account", copy), flush=True)


with tempfile.TemporaryDirectory() as home:
    os.environ["COUNTERSIGN_HOME"] = home
    sql("CREATE DATABASE measured", "postgres")
    sql(TABLE)
    Path(home, "countersign.yaml").write_text(
        f"database: {{url: 'postgresql://{SERVER.split('@')[-1]}/measured'}}\n"
        f"kafka: {{embedded_port: {free_port()}}}\nhttp:\n  port: ${{PORT:-1}}\n")
    subprocess.run([COMMAND, "init", "--database", f"{SERVER}/measured"], check=True, stdout=subprocess.DEVNULL)
    sql(Path(__file__).with_name("records.sql").read_text())
    auditor_port = free_port()
    # The first process holds the broker, so that the second's CPU is the auditor's alone.
    running = [serve("reviewer", free_port())]
    try:
        running.append(auditor := serve("auditor", auditor_port))
        write(1, 20_000, 5000)
        measure_commands("small")
        write(20_001, 180_000, 1_000_000)
        write(180_001, 200_000, 5000)
        measure_commands("large")
    finally:
        for process in reversed(running):
            process.terminate()
            process.wait()
