"""The sections that race other engines."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from bench import report
from bench.datasets import Dataset
from bench.harness import ALL_CORES, FILE_FDW, OURS, Bench
from bench.timing import Result, check_agreement
from bench.workloads import SHAPES, WORKLOADS, Workload

MEAN_TARGET = 4


def chosen_queries(bench: Bench, workloads: list[Workload]) -> Iterator[tuple[Workload, Dataset, str, str]]:
    for workload in workloads:
        for name, sql in workload.queries.items():
            if bench.wants("file", workload.name) and bench.wants("query", name):
                yield workload, workload.dataset(bench.data), name, sql


def race(bench: Bench, title: str, mean_target: float, workloads: list[Workload] = WORKLOADS) -> None:
    engines = bench.engines()
    report.table(f"{title}, in ms", "file", "query", *engines, "lead over the fastest peer", "target")
    leads = []
    for workload, data, name, sql in chosen_queries(bench, workloads):
        results = {engine: bench.time_engine(engine, data, sql) for engine in engines}
        check_agreement(f"{workload.name} {name}", results)
        ours, *others = seconds = [result.seconds for result in results.values()]
        judgement = ["", ""]
        if others:
            leads.append(min(others) / ours)
            least = 2 if (workload.name, name) == ("mixed", "sums") else workload.least_lead
            judgement = [report.times(leads[-1]), report.at_least(leads[-1], least)]
        label = f"{workload.name} ({data.size / 1e6:.3g} MB)"
        report.row(label, name, *map(report.ms, seconds), *judgement)
    if leads:
        mean = geometric_mean(leads)
        print(f"\nGeometric mean lead: **{report.times(mean)}**; {report.at_least(mean, mean_target)}.")


def has_two_cores(bench: Bench, title: str) -> bool:
    if len(ALL_CORES) >= 2 and not bench.arguments.cpu_time:
        return True
    report.heading(title)
    print("Not run: it needs two cores, and times by the clock.")
    return False


def one_core(bench: Bench) -> None:
    """every file and query, beside the peers"""
    race(bench, "One core", MEAN_TARGET)


def two_cores(bench: Bench) -> None:
    """the same on two cores"""
    if has_two_cores(bench, "Two cores"):
        bench.use_cores(2)
        race(bench, "Two cores", MEAN_TARGET)


def shapes(bench: Bench) -> None:
    """very short records, doubles in full and mostly empty fields, beside the peers"""
    race(bench, "Other shapes of file, on one core", 3, SHAPES)


def scaling(bench: Bench) -> None:
    """our two cores against our one, on the large plain files"""
    title = "Two cores against one, in ms"
    if not has_two_cores(bench, title):
        return
    report.table(title, "file", "query", "one core", "two cores", "gain", "target")
    for workload, data, name, sql in chosen_queries(bench, WORKLOADS):
        if workload.splits:
            seconds = []
            for cores in (1, 2):
                bench.use_cores(cores)
                seconds.append(bench.time_table(data, sql).seconds)
            gain = seconds[0] / seconds[1]
            report.row(
                workload.name, name, *map(report.ms, seconds), report.times(gain), report.at_least(gain, 1.7)
            )


def avx2(bench: Bench) -> None:
    """one core without AVX-512, where the processor has it"""
    title = "One core, AVX2 only"
    if "avx512_vbmi2" in Path("/proc/cpuinfo").read_text():
        bench.run("SET csv_spark_fdw.simd = 'avx2'")
        race(bench, title, 2)
    else:
        report.heading(title)
        print("Not run: the processor has no AVX-512 with VBMI2, so the other sections do without it.")


def time_copying(bench: Bench) -> Result:
    result = bench.time(
        "CREATE TABLE copied AS SELECT * FROM t", lambda: bench.run("DROP TABLE IF EXISTS copied")
    )
    answer = bench.time("SELECT count(*), sum(price), max(note) FROM copied").answer
    bench.run("DROP TABLE copied")
    return Result(result.seconds, answer)


def time_join(bench: Bench) -> Result:
    return bench.time(
        "SELECT region, count(*), sum(price) FROM t JOIN regions USING (country) GROUP BY 1 ORDER BY 1"
    )


def rows_out(bench: Bench) -> None:
    """queries whose rows must leave the scan, beside file_fdw"""
    data = bench.data.mixed()
    bench.table(data)
    bench.run("CREATE TABLE regions AS SELECT DISTINCT country, ascii(country) % 4 AS region FROM t")
    bench.run("ANALYZE regions")
    report.table("Rows that leave the scan, on one core, in ms", "query", OURS, FILE_FDW, "lead", "target")
    for name, job, target in (("create-table-as", time_copying, 1.5), ("join", time_join, 3)):
        if bench.wants("query", name):
            bench.table(data)
            ours = job(bench)
            bench.file_fdw_table(data)
            theirs = job(bench)
            check_agreement(name, {OURS: ours, FILE_FDW: theirs})
            lead = theirs.seconds / ours.seconds
            cells = report.ms(ours.seconds), report.ms(theirs.seconds), report.times(lead)
            report.row(name, *cells, report.at_least(lead, target))
    bench.run("DROP TABLE regions")
