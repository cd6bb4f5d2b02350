"""Records what the JVM conformance servers list on the real libraries.

A case is a Maven project, whose `start-class` property names the program. Its pins set other
properties, as `name=value`. A Java case's class files are kept in tests/compiled/.
"""

import re
import shutil
from pathlib import Path

from client import LISTS, Installed, Json, record, run
from conformance import Job, Recorder, parse_options

QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def build(source: Path, settings: list[str]) -> Installed:
    properties = dict(re.findall(r"<([\w.-]+)>([^<]*)</\1>", (source / "pom.xml").read_text()))
    properties |= dict(setting.split("=") for setting in settings)
    versions = {name: value for name, value in properties.items() if name.endswith(".version")}
    (source / ".mvn").mkdir()
    (source / ".mvn/jvm.config").write_text(" ".join(QUICK_START))
    maven = ["mvn", "-q", "-B", "-l", "/dev/stderr", *(f"-D{setting}" for setting in settings)]
    if "start-class" not in properties:
        run([*maven, "package", "quarkus:build"], source)
        program = ["-jar", str(source / "target/quarkus-app/quarkus-run.jar")]
    else:
        run(
            [*maven, "compile", "dependency:build-classpath", "-Dmdep.outputFile=classpath"], source
        )
        classpath = f"{source / 'target/classes'}:{(source / 'classpath').read_text()}"
        program = ["-cp", classpath, properties["start-class"]]
    return Installed(["java", *QUICK_START, *program], versions)


def record_case(job: Job) -> Json:
    recording = record(build(job.source, job.pins), job.launch(), job.scratch)
    if job.compiled and (job.case / "src/main/java").exists():
        shutil.rmtree(job.compiled, ignore_errors=True)
        shutil.copytree(job.source / "target/classes", job.compiled)
    # Reflection and hash maps give no steady order.
    for kind in LISTS:
        recording[kind].sort(key=lambda item: item["name"])
    return recording


if __name__ == "__main__":
    Recorder("jvm", record_case).run(parse_options(__doc__))
